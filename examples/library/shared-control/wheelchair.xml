<root BTCPP_format="4" main_tree_to_execute="Wheelchair">
  <!-- The rider steers in the open, the controller near a wall, and nobody just before it. -->
  <BehaviorTree ID="Wheelchair">
    <ReactiveFallback>
      <ReactiveSequence name="Emergency">
        <IsObstacleImminent min_distance="{clearance}" threshold="0.25"/>
        <HoldBrake/>
      </ReactiveSequence>
      <MixedInitiativeBlendingNode name="Blend" human_cmd="{joystick}" auto_cmd="{avoidance}"
                                   min_obstacle_distance="{clearance}" critical_distance="0.5"/>
    </ReactiveFallback>
  </BehaviorTree>
</root>
