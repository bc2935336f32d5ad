<?xml version="1.0" encoding="UTF-8"?>
<!-- The simplex pattern: a learned policy drives while it is sure of itself, and in any tick in which
     it is not, a plain controller does. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Steer">
    <WaitValueUpdate name="FirstPose" entry="{qw}">
      <ReactiveFallback name="ReachGoal">
        <ScriptCondition name="Arrived"
                         code="(goal_x - x) * (goal_x - x) + (goal_y - y) * (goal_y - y) &lt; 0.01"/>
        <KeepRunningUntilFailure>
          <Sequence>
            <UpdateStateVector name="Observe" output_state="{observation}" timeless="1;2"
                               part1="{goal_x}" part2="{goal_y}"
                               part3="{x}" part4="{y}" part5="{qz}" part6="{qw}"/>
            <Fallback name="Simplex">
              <Sequence name="Learned">
                <IsInputInRange name="InOffice" input_tensor="{observation}"
                                min="0;0;0;0;-1;-1" max="16;9;16;9;1;1"/>
                <RunInference name="Policy" model="policy.onnx" input_tensor="{observation}"
                              action_cmd="{action}" confidence="{confidence}"/>
                <CheckConfidenceLevel name="Sure" current_confidence="{confidence}"
                                      min_threshold="0.85"/>
                <PublishVelocity name="LearnedDrive" velocity="{action}"
                                 max_linear_speed="0.4" max_angular_speed="1"/>
              </Sequence>
              <Sequence name="Classic">
                <Script name="TurnThenCreep"
                        code="cosine := qw * qw - qz * qz; sine := 2 * qz * qw;
                              ahead := cosine * (goal_x - x) + sine * (goal_y - y);
                              left := cosine * (goal_y - y) - sine * (goal_x - x);
                              facing := ahead &gt; 10 * left &amp;&amp; ahead &gt; -10 * left;
                              forward := facing ? 0.2 : 0;
                              turning := facing ? 0 : left &lt; 0 ? -0.8 : 0.8"/>
                <UpdateStateVector output_state="{command}" part1="{forward}" part2="{turning}"/>
                <PublishVelocity name="ClassicDrive" velocity="{command}"/>
              </Sequence>
            </Fallback>
          </Sequence>
        </KeepRunningUntilFailure>
      </ReactiveFallback>
    </WaitValueUpdate>
  </BehaviorTree>
</root>
