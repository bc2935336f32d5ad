<!-- Each run puts one tool that lies on the floor back on the rack. It fails when none is left. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Tidy">
    <Sequence>
      <SemanticQueryCondition name="FindTool"
        sparql_query="PREFIX shop: &lt;http://example.org/workshop#&gt;
                      SELECT ?target WHERE { ?target a shop:Tool ; shop:isOn ?place }
                      ORDER BY ?target"
        entity.place="shop:floor" query_result_id="{tool}" reason="{why}"/>
      <GetEntityPose entity_id="{tool}" pose="{tool_pose}"/>
      <Fetch x="{tool_pose.pose.position.x}"/>
      <AssertFact subject="{tool}" predicate="shop:isOn" object="shop:rack" replace="true"/>
    </Sequence>
  </BehaviorTree>
</root>
