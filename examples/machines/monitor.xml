<root BTCPP_format="4">
  <BehaviorTree ID="Drill">
    <StateMachine name="Job">
      <State name="Work">
        <Concurrence failures="overheated">
          <State name="Monitor">
            <KeepRunningUntilFailure>
              <ScriptCondition code="temperature &lt; 80"/>
            </KeepRunningUntilFailure>
          </State>
          <State name="Action">
            <Bore/>
          </State>
          <Transition on="Monitor:FAILURE" to="overheated"/>
          <Transition on="Action:SUCCESS" to="SUCCESS"/>
          <Transition on="Action:FAILURE" to="FAILURE"/>
        </Concurrence>
        <Transition on="overheated" to="MakeSafe"/>
        <Transition on="SUCCESS" to="SUCCESS"/>
        <Transition on="FAILURE" to="FAILURE"/>
      </State>
      <State name="MakeSafe">
        <Retract/>
        <Transition on="SUCCESS" to="FAILURE"/>
        <Transition on="FAILURE" to="FAILURE"/>
      </State>
    </StateMachine>
  </BehaviorTree>
</root>
