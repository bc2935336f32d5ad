<!-- Fetches a parcel, and goes another way when a corridor closes. -->
<root BTCPP_format="4" main_tree_to_execute="Fetch">
  <BehaviorTree ID="Fetch">
    <PlanAndExecute domain="domain.pddl" problem="problem.pddl" types_in_entries="place"
                    request="{replan}" plan="{plan}" step="{step}" world="{world}"
                    replans="{replans}" replanned_because="{why}">
      <Fallback action="move">
        <SubTree ID="Drive" goal="{to}"/>
        <ForceFailure>
          <Script code="found := '(not (open ?from ?to))'"/>
        </ForceFailure>
      </Fallback>
      <Wait action="load" wait_duration="2"/>
    </PlanAndExecute>
  </BehaviorTree>

  <BehaviorTree ID="Drive">
    <Sequence>
      <ComputePathToPose goal="{goal}" path="{path}"/>
      <FollowPath path="{path}"/>
    </Sequence>
  </BehaviorTree>
</root>
