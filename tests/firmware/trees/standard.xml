<!-- The standard nodes that calculate, each ticked in every tick, on numbers that do not round alike
     unless the arithmetic is the host's. -->
<root BTCPP_format="4" main_tree_to_execute="Standard">
  <BehaviorTree ID="Standard">
    <ParallelAll>
      <Script code="k := exists(k) ? k + 1 : 1; x := 1 + 1 / (k + 2); y := k / 7; zero := 0.0"/>
      <UpdateStateVector part1="{x}" part2="{y}" output_state="{pair}"/>
      <UpdateStateVector part1="{x}" part2="{zero}" part3="{zero}" part4="{y}"
                         output_state="{covariance}"/>
      <HysteresisConditionNode sensor_value="{y}" low_threshold="1" high_threshold="2"/>
      <ControlBarrierGuard h="{x}" alpha="cubic" margin="{margin}"/>
      <ResidualFDI_ConditionNode residual="{y}" drift_mu="0.5" threshold_tau="5" alarm="{alarm}"/>
      <IsolateFault alarm_1="{alarm}" faults="wheel" signatures="1"/>
      <BayesUpdate likelihood="{pair}" prior="1;3" transition_model="0.9;0.1;0.3;0.7"/>
      <BeliefStateCondition belief_pose="{covariance}" max_uncertainty_entropy="3"
                            entropy="{entropy}"/>
      <BlendVelocities human_cmd="{pair}" auto_cmd="{pair}" min_obstacle_distance="{x}"
                       blended_cmd="{blend}"/>
      <IsInputInRange input_tensor="{pair}" min="0" max="2;3"/>
      <ProbabilisticFallback learn="true" forgetting="0.1">
        <IsObstacleImminent min_distance="{y}" threshold="1" success_probability="0.9"/>
        <CheckConfidenceLevel current_confidence="{y}" min_threshold="0.5" success_probability="0.7"/>
      </ProbabilisticFallback>
    </ParallelAll>
  </BehaviorTree>
</root>
