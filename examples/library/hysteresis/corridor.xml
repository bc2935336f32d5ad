<root BTCPP_format="4" main_tree_to_execute="Corridor">
  <!-- Two robots read the same noisy clearance. Each drives fast where there is room. -->
  <BehaviorTree ID="Corridor">
    <Parallel>
      <ReactiveFallback name="WithOneThreshold">
        <ReactiveSequence>
          <ScriptCondition code="clearance >= 1.0"/>
          <Drive name="PlainFast"/>
        </ReactiveSequence>
        <Drive name="PlainSlow"/>
      </ReactiveFallback>
      <ReactiveFallback name="WithHysteresis">
        <ReactiveSequence>
          <HysteresisConditionNode name="HasRoom" sensor_value="{clearance}"
                                   low_threshold="0.8" high_threshold="1.2" reason="{why}"/>
          <Drive name="Fast"/>
        </ReactiveSequence>
        <Drive name="Slow"/>
      </ReactiveFallback>
    </Parallel>
  </BehaviorTree>
</root>
