<!-- What the missions share. {@name} is a place of the world. -->
<root BTCPP_format="4">
  <!-- Drives to {goal}, and plans again each second. After a failure it tries each remedy in turn. -->
  <BehaviorTree ID="Navigate">
    <RecoveryNode number_of_retries="5">
      <PipelineSequence>
        <RateController hz="1">
          <ComputePathToPose goal="{goal}" path="{path}"/>
        </RateController>
        <FollowPath path="{path}"/>
      </PipelineSequence>
      <RoundRobin name="Remedies" wrap_around="true">
        <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
        <BackUp backup_dist="0.3" backup_speed="0.15"/>
        <Wait wait_duration="5"/>
      </RoundRobin>
    </RecoveryNode>
  </BehaviorTree>

  <BehaviorTree ID="NavigateToPickupExit"><SubTree ID="Navigate" goal="{@lobby}"/></BehaviorTree>
  <BehaviorTree ID="NavigateToCustomer"><SubTree ID="Navigate" goal="{@kitchen}"/></BehaviorTree>
  <BehaviorTree ID="NavigateToWaypointA"><SubTree ID="Navigate" goal="{@store}"/></BehaviorTree>
  <BehaviorTree ID="NavigateToWaypointB"><SubTree ID="Navigate" goal="{@workshop}"/></BehaviorTree>
  <BehaviorTree ID="NavigateToDoorFront"><SubTree ID="Navigate" goal="{@lab_door}"/></BehaviorTree>
  <BehaviorTree ID="NavigateThroughDoor"><SubTree ID="Navigate" goal="{@lab}"/></BehaviorTree>
  <BehaviorTree ID="NavigateNearDock"><SubTree ID="Navigate" goal="{@dock_staging}"/></BehaviorTree>
  <BehaviorTree ID="NavigateToDock"><DockRobot dock_id="dock"/></BehaviorTree>
</root>
