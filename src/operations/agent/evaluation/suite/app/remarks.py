"""Reads and counts the remarks of bookings."""

from sqlite3 import Cursor


def remark_or(cursor: Cursor, typed: str) -> None:
    """An empty string is NULL to Oracle, so it leaves the stored remark."""
    cursor.execute("SELECT NVL(:typed, remark) FROM bookings WHERE booking_id = 2", {"typed": typed})
