<root BTCPP_format="4">
  <BehaviorTree ID="Doorway">
    <StateMachine name="Passage">
      <State name="Look">
        <CheckDoor/>
        <Transition on="SUCCESS" to="Through"/>
        <Transition on="closed" to="Open"/>
        <Transition on="FAILURE" to="Around" autonomy="high"/>
      </State>
      <State name="Open">
        <PushDoor/>
        <Transition on="SUCCESS" to="Through"/>
        <Transition on="FAILURE" to="Around" autonomy="high"/>
      </State>
      <State name="Through">
        <DriveThrough/>
        <Transition on="SUCCESS" to="SUCCESS"/>
        <Transition on="FAILURE" to="FAILURE"/>
      </State>
      <State name="Around">
        <TakeDetour/>
        <Transition on="SUCCESS" to="SUCCESS"/>
        <Transition on="FAILURE" to="FAILURE"/>
      </State>
    </StateMachine>
  </BehaviorTree>
</root>
