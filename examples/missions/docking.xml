<!-- Being at the dock is not enough: the mission succeeds only when the battery charges. -->
<root BTCPP_format="4" main_tree_to_execute="Docking">
  <include path="subtrees.xml"/>
  <BehaviorTree ID="Docking">
    <RecoveryNode number_of_retries="2">
      <Sequence name="Attempt">
        <SubTree ID="NavigateNearDock"/>
        <AlignToDockMarker/>
        <ApproachDockSlowly distance="0.7"/>
        <Sleep name="Let the contacts settle" msec="500"/>
        <IsCharging/>
      </Sequence>
      <Sequence name="Back off">
        <SafeStop/>
        <BackUp backup_dist="0.7" backup_speed="0.15"/>
      </Sequence>
    </RecoveryNode>
  </BehaviorTree>
</root>
