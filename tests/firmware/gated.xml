<root BTCPP_format="4">
  <BehaviorTree ID="Gated">
    <StateMachine>
      <State name="First">
        <Lift height="9"/>
        <Transition on="SUCCESS" to="SUCCESS"/>
        <Transition on="jammed" to="Second" autonomy="high"/>
      </State>
      <State name="Second">
        <Lift height="1" _autonomy="full"/>
        <Transition on="SUCCESS" to="SUCCESS"/>
        <Transition on="FAILURE" to="FAILURE"/>
      </State>
    </StateMachine>
  </BehaviorTree>
  <TreeNodesModel>
    <Action ID="Lift">
      <input_port name="height" type="int"/>
      <output_port name="success_outcome"/>
      <output_port name="failure_outcome" outcomes="jammed"/>
    </Action>
  </TreeNodesModel>
</root>
