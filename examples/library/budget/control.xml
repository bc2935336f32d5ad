<!-- The optimizer steers while each of its ticks fits in 2 ms. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Control">
    <Fallback>
      <WCETMonitorDecorator max_microsec="2000" worst_microsec="{worst}" reason="{why}">
        <Action ID="Optimize"/>
      </WCETMonitorDecorator>
      <Action ID="PurePursuit"/>
    </Fallback>
  </BehaviorTree>
</root>
