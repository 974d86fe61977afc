<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <!-- Standard output is for a command's result. -->
    <target>System.err</target>
    <encoder>
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %msg%n</pattern>
    </encoder>
  </appender>
  <include resource="logback-levels.xml"/>
</configuration>
