<!-- With plain.xml. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Parallel">
    <Parallel><SubTree ID="Main"/><Work/></Parallel>
  </BehaviorTree>
</root>
