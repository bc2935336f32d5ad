<!-- Follows the operator while the link is good, and moves only while there is odometry. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Teleoperation">
    <FreshnessWatchdog entry="{speed}" max_age_msec="500" reason="{odometry}">
      <ReactiveFallback>
        <ReactiveSequence>
          <CheckNetworkLatency max_latency_ms="250" heartbeat="{ping_ms}" latency_ms="{ping_ms}"
                               reason="{link}"/>
          <Action ID="FollowOperator"/>
        </ReactiveSequence>
        <Action ID="ReturnHome"/>
      </ReactiveFallback>
    </FreshnessWatchdog>
  </BehaviorTree>
</root>
