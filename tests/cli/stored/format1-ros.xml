<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="starts += 1"/>
      <ComputePathToPose goal="{lobby}" path="{path}"/>
      <ReactiveSequence>
        <RosSubscribe type="sensor_msgs/BatteryState" topic_name="battery_status" max_age_msec="5000"/>
        <IsPathValid path="{path}"/>
        <FollowPath path="{path}"/>
      </ReactiveSequence>
    </Sequence>
  </BehaviorTree>
</root>
