<root BTCPP_format="4">
  <!-- Sends one goal after another, for as long as the topic says that it is safe. -->
  <BehaviorTree ID="Guarded">
    <KeepRunningUntilFailure>
      <ForceSuccess>
        <ReactiveSequence>
          <RosSubscribe type="std_msgs/Bool" topic_name="safe" condition="message.data"/>
          <Repeat num_cycles="-1">
            <RosAction type="btcpp_ros2_interfaces/Sleep" action_name="work"
                       goal.msec_timeout="1" feedback.cycle="{cycle}"/>
          </Repeat>
        </ReactiveSequence>
      </ForceSuccess>
    </KeepRunningUntilFailure>
  </BehaviorTree>
</root>
