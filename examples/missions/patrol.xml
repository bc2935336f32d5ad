<!-- Makes three rounds. When the battery is low it breaks off, charges, and takes the round up again. -->
<root BTCPP_format="4" main_tree_to_execute="Patrol">
  <include path="subtrees.xml"/>
  <BehaviorTree ID="Patrol">
    <Sequence>
      <Script code="rounds := 0; charges := 0; low := false"/>
      <ReactiveSequence>
        <Sequence name="Keep charged">
          <ForceSuccess _skipIf="low">
            <IsBatteryLow min_battery="0.3" _onSuccess="low := true"/>
          </ForceSuccess>
          <Sequence name="Charge" _skipIf="!low" _onSuccess="low := false; charges += 1">
            <SubTree ID="NavigateToDock"/>
            <Inverter>
              <KeepRunningUntilFailure><IsBatteryLow min_battery="0.9"/></KeepRunningUntilFailure>
            </Inverter>
            <UndockRobot/>
          </Sequence>
        </Sequence>
        <Inverter>
          <KeepRunningUntilFailure>
            <Sequence>
              <ScriptCondition code="rounds &lt; 3"/>
              <!-- A waypoint that cannot be reached does not end the patrol. -->
              <SequenceWithMemory name="Round" _onSuccess="rounds += 1">
                <ForceSuccess><SubTree ID="NavigateToWaypointA"/></ForceSuccess>
                <ObserveArea duration="10"/>
                <ForceSuccess><SubTree ID="NavigateToWaypointB"/></ForceSuccess>
                <ObserveArea duration="10"/>
              </SequenceWithMemory>
            </Sequence>
          </KeepRunningUntilFailure>
        </Inverter>
      </ReactiveSequence>
    </Sequence>
  </BehaviorTree>
</root>
