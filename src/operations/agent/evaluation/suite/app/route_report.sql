SELECT r.name, COUNT(b.booking_id) AS dear_bookings
  FROM routes r, bookings b
 WHERE b.route_id (+) = r.route_id AND b.fare (+) > 10
 GROUP BY r.name
 ORDER BY r.name;
