<!-- With plain.xml. The interpreter is linked whole, whatever the scripts say. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Scripts">
    <Sequence>
      <Script code="n := 1.5; word := 'w' .. 2"/>
      <ScriptCondition code="n * 2 == 3 &amp;&amp; word == 'w2'"/>
      <Precondition if="n > 1">
        <Parallel _while="n != 0" _onHalted="n := 0"><SubTree ID="Main"/><Work/></Parallel>
      </Precondition>
    </Sequence>
  </BehaviorTree>
</root>
