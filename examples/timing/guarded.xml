<!-- Both conditions are checked in every tick, and either one's FAILURE halts Drive. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Guarded">
    <ReactiveSequence>
      <Condition ID="IsBumperFree"/>
      <Condition ID="IsWayClear"/>
      <Action ID="Drive"/>
    </ReactiveSequence>
  </BehaviorTree>
</root>
