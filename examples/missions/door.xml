<!-- Goes through the lab's automatic door. It asks three times, and waits five seconds each time. -->
<root BTCPP_format="4" main_tree_to_execute="Door">
  <include path="subtrees.xml"/>
  <BehaviorTree ID="Door">
    <Sequence>
      <SubTree ID="NavigateToDoorFront"/>
      <RetryUntilSuccessful num_attempts="3">
        <Sequence>
          <RequestDoorOpen/>
          <Timeout msec="5000">
            <ReactiveFallback>
              <IsDoorOpen/>
              <KeepRunningUntilFailure><AlwaysSuccess/></KeepRunningUntilFailure>
            </ReactiveFallback>
          </Timeout>
        </Sequence>
      </RetryUntilSuccessful>
      <SubTree ID="NavigateThroughDoor"/>
    </Sequence>
  </BehaviorTree>
</root>
