<!-- A greenhouse robot waters three beds. It backs away from what blocks its path, and breaks off
     to charge when its battery runs low. -->
<root BTCPP_format="4" main_tree_to_execute="MorningRound">
  <BehaviorTree ID="MorningRound">
    <Sequence name="morning round">
      <LoopString name="each bed" queue="tomatoes;basil;peppers" value="{bed}">
        <!-- Reactive: the battery is checked at every tick, and charging halts the watering. -->
        <ReactiveSequence name="while charged">
          <Fallback name="battery guard">
            <ScriptCondition name="battery is fine" code="battery > 20"/>
            <Sequence name="recharge">
              <DriveToDock/>
              <Charge _onSuccess="battery = 100"/>
            </Sequence>
          </Fallback>
          <SubTree ID="WaterBed" bed="{bed}" watered="{watered}"/>
        </ReactiveSequence>
      </LoopString>
      <Park/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="WaterBed">
    <Sequence name="water one bed">
      <RecoveryNode name="reach the bed" number_of_retries="2">
        <DriveToBed bed="{bed}"/>
        <Sequence name="get unstuck">
          <BackUp metres="0.5"/>
          <PlanDetour/>
        </Sequence>
      </RecoveryNode>
      <Water litres="4" _onSuccess="watered += 1"/>
    </Sequence>
  </BehaviorTree>
</root>
