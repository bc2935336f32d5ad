<root BTCPP_format="4">
  <BehaviorTree ID="Docking">
    <StateMachine name="Attempts" failures="gave_up">
      <State name="Begin">
        <Script code="tries := 1"/>
        <Transition on="SUCCESS" to="Try"/>
      </State>
      <State name="Try">
        <Dock/>
        <Transition on="SUCCESS" to="SUCCESS"/>
        <Transition on="FAILURE" if="tries &lt; 3" to="BackOff" do="tries += 1"/>
        <Transition on="FAILURE" to="gave_up"/>
      </State>
      <State name="BackOff">
        <Reverse/>
        <Transition on="SUCCESS" to="Try"/>
        <Transition on="FAILURE" to="gave_up"/>
      </State>
    </StateMachine>
  </BehaviorTree>
</root>
