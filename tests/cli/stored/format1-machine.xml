<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <StateMachine>
      <State name="Check">
        <Script code="laps := 0"/>
        <Transition on="SUCCESS" to="Fly" autonomy="high"/>
      </State>
      <State name="Fly">
        <Concurrence successes="seen">
          <State name="Look"><EndWith outcome="found" result="SUCCESS"/></State>
          <State name="Circle"><Sleep msec="50"/></State>
          <Transition on="Look:found;Circle:SUCCESS" to="seen" do="laps += 1"/>
        </Concurrence>
        <Transition on="seen" to="Land"/>
      </State>
      <State name="Land">
        <Script code="laps += 10" _autonomy="full"/>
        <Transition on="SUCCESS" to="SUCCESS"/>
        <Transition on="FAILURE" to="FAILURE"/>
      </State>
    </StateMachine>
  </BehaviorTree>
</root>
