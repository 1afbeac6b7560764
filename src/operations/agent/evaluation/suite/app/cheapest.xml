<?xml version="1.0" encoding="UTF-8"?>
<mapper namespace="Fares">
  <select id="cheapest" resultType="int">
    SELECT booking_id FROM (SELECT booking_id FROM bookings ORDER BY fare) WHERE ROWNUM &lt;= #{wanted,jdbcType=INTEGER}
  </select>
</mapper>
