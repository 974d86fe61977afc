<included>
  <logger name="dev.baton" level="${BATON_LOG_LEVEL:-INFO}"/>
  <!-- A server that cannot be reached is reported in status. -->
  <logger name="io.lettuce" level="ERROR"/>
  <!-- It warns of every version that has "alpha" in its name. -->
  <logger name="io.fabric8.kubernetes.client.dsl.internal.VersionUsageUtils" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="out"/>
  </root>
</included>
