<root BTCPP_format="4">
  <BehaviorTree ID="Fetch">
    <StateMachine name="Steps">
      <State name="Approach">
        <DriveToShelf/>
        <Transition on="SUCCESS" to="Pick"/>
        <Transition on="FAILURE" to="Recover"/>
      </State>
      <State name="Pick">
        <Grasp/>
        <Transition on="SUCCESS" to="Deliver"/>
        <Transition on="FAILURE" to="Recover"/>
      </State>
      <State name="Deliver">
        <DriveToDesk/>
        <Transition on="SUCCESS" to="SUCCESS"/>
        <Transition on="FAILURE" to="Recover"/>
      </State>
      <State name="Recover">
        <StowArm/>
        <Transition on="SUCCESS" to="FAILURE"/>
        <Transition on="FAILURE" to="FAILURE"/>
      </State>
    </StateMachine>
  </BehaviorTree>
</root>
