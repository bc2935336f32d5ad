<!-- Drives to a shelf and back. It tries again once after a failure, and gives up at a stop. -->
<root BTCPP_format="4" main_tree_to_execute="Errand">
  <BehaviorTree ID="Errand">
    <ReactiveSequence>
      <ScriptCondition name="MayMove" code="!stop_pressed"/>
      <RecoveryNode number_of_retries="1">
        <Sequence>
          <ComputePathToPose name="PlanOut" goal="{shelf}" path="{path}"/>
          <FollowPath name="DriveOut" path="{path}"/>
          <ComputePathToPose name="PlanBack" goal="{base}" path="{path}"/>
          <FollowPath name="DriveBack" path="{path}"/>
        </Sequence>
        <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
      </RecoveryNode>
    </ReactiveSequence>
  </BehaviorTree>
</root>
