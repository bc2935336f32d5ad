<!-- A cart that delivers parcels, stops for people, and docks when its battery is low. -->
<root BTCPP_format="4" main_tree_to_execute="Cart">
  <BehaviorTree ID="Cart">
    <ReactiveFallback>
      <ReactiveSequence name="Yield">
        <ScriptCondition name="PersonNear" code="distance &lt; 0.5"/>
        <Action ID="Brake"/>
      </ReactiveSequence>
      <ReactiveSequence name="Recharge">
        <ScriptCondition name="BatteryLow" code="battery &lt; 20"/>
        <SubTree ID="Docking" docked="{docked}"/>
      </ReactiveSequence>
      <Sequence name="Deliver">
        <Script name="Undock" code="docked := false"/>
        <Action ID="Drive"/>
        <Action ID="Unload"/>
      </Sequence>
    </ReactiveFallback>
  </BehaviorTree>

  <BehaviorTree ID="Docking">
    <Sequence>
      <RetryUntilSuccessful num_attempts="3">
        <Timeout msec="2000">
          <Action ID="Approach"/>
        </Timeout>
      </RetryUntilSuccessful>
      <Script name="NoteDocked" code="docked := true"/>
    </Sequence>
  </BehaviorTree>
</root>
