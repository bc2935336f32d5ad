<!-- A cautious start for errand.yaml, of the shape that `tickwood learn` writes. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Cautious">
    <ReactiveFallback>
      <ReactiveSequence>
        <ScriptCondition code="battery &lt;= 80"/>
        <Action ID="Charge"/>
      </ReactiveSequence>
      <Action ID="Deliver"/>
    </ReactiveFallback>
  </BehaviorTree>
</root>
