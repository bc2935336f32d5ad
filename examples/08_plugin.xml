<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="tank := 7"/>
      <FillTank level="{tank}" up_to="10"/>
    </Sequence>
  </BehaviorTree>
</root>
