<root BTCPP_format="4" main_tree_to_execute="Rounds">
  <!-- A robot that knows where it is crosses a building again and again, and learns the best way. -->
  <BehaviorTree ID="Rounds">
    <KeepRunningUntilFailure>
      <Sequence>
        <BeliefStateCondition name="IsLocalized" belief_pose="{covariance}"/>
        <ProbabilisticFallback name="Cross" learn="true">
          <Drive name="Corridor" success_probability="0.6" learned_probability="{corridor}"/>
          <Drive name="Shortcut" learned_probability="{shortcut}"/>
        </ProbabilisticFallback>
      </Sequence>
    </KeepRunningUntilFailure>
  </BehaviorTree>
</root>
