<root BTCPP_format="4" main_tree_to_execute="Door">
  <!-- A detector that is right three times in four. The robot waits until it is sure. -->
  <BehaviorTree ID="Door">
    <ReactiveFallback>
      <ReactiveSequence>
        <BayesUpdate observation="{looks_open}" prior="0.5;0.5"
                     observation_model="0.75;0.25;0.25;0.75"
                     likeliest_state="{is_open}" probability="{certainty}"/>
        <ScriptCondition code="is_open == 1 &amp;&amp; certainty > 0.95"/>
        <Drive name="GoThrough"/>
      </ReactiveSequence>
      <Drive name="Wait"/>
    </ReactiveFallback>
  </BehaviorTree>
</root>
