<root>
  <TreeNodesModel>
    <Action ID="Work"/>
    <Condition ID="Look"/>
  </TreeNodesModel>
</root>
