<!-- What a 32-bit processor with no floating point could get wrong. -->
<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="big := 9223372036854775807 - n; low := -9223372036854775807 - 1; bits := ~n ^ 0x100000000"/>
      <Script code="third := (n + 1) / 3; tiny := 4.9e-324 * n; huge := 1.7976931348623157e308 * n"/>
      <Script code="zero := -0.0 * n; undefined := n / 0; text := '배터리 ??/ */ ' .. bits"/>
      <Script code="ordered := text &lt; 'z' ? '12.5' * n : third >= 0.5"/>
      <SubTree ID="Below" endless="-inf" unknown="nan" least="-9223372036854775808" name="배터리"/>
      <LoopDouble queue="0.1;-2e-310;inf" value="{item}"><A do="S"/></LoopDouble>
      <LoopString queue="1.5;;&quot;\" value="{part}"><Text in="{part}" out="{copy}"/></LoopString>
      <LoopInt queue=""><A do="S"/></LoopInt>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Below">
    <Script code="sum := endless + least; odd := isnan(unknown)"/>
  </BehaviorTree>
</root>
