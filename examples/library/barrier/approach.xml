<root BTCPP_format="4" main_tree_to_execute="Approach">
  <!-- Two robots approach a wall, and are to keep 0.5 m from it. -->
  <BehaviorTree ID="Approach">
    <Parallel>
      <ReactiveFallback name="WithALimit">
        <ReactiveSequence>
          <ScriptCondition code="distance >= 0.5"/>
          <Drive name="PlainDrive"/>
        </ReactiveSequence>
        <Brake name="PlainBrake"/>
      </ReactiveFallback>
      <ReactiveFallback name="WithABarrier">
        <ReactiveSequence>
          <ControlBarrierGuard h="{distance}" offset="0.5" gain="1" reason="{why}"/>
          <Drive name="GuardedDrive"/>
        </ReactiveSequence>
        <Brake name="GuardedBrake"/>
      </ReactiveFallback>
    </Parallel>
  </BehaviorTree>
</root>
