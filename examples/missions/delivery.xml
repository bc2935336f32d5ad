<!-- Takes a parcel from the reception to the kitchen. If that fails, it stops and calls for help. -->
<root BTCPP_format="4" main_tree_to_execute="Delivery">
  <include path="subtrees.xml"/>
  <BehaviorTree ID="Delivery">
    <Fallback>
      <Sequence name="Deliver">
        <IsCargoLoaded/>
        <SubTree ID="Navigate" name="To the kitchen" goal="{kitchen}"/>
        <NotifyArrival/>
        <WaitForDoorOrUser timeout="30"/>
        <DockRobot name="Back to the dock" dock_id="dock"/>
      </Sequence>
      <ForceFailure>
        <Sequence name="Give up safely">
          <SafeStop/>
          <CallOperator text="The delivery has failed."/>
        </Sequence>
      </ForceFailure>
    </Fallback>
  </BehaviorTree>
</root>
