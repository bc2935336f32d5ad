<root BTCPP_format="4">
  <BehaviorTree ID="Reach">
    <Fallback>
      <MoveToPose group="panda_arm" link="panda_link8" frame="panda_link0"
                  position="0.4;0.1;0.5" orientation="1;0;0;0" error_code="{code}"/>
      <ForceFailure>
        <MoveToJoints group="panda_arm" joints="[{joint_name: panda_joint1, position: 0,
                      tolerance_above: 0.01, tolerance_below: 0.01, weight: 1}]"/>
      </ForceFailure>
    </Fallback>
  </BehaviorTree>
</root>
