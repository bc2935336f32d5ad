<root BTCPP_format="4">
  <BehaviorTree ID="OpenDoor">
    <Sequence>
      <RequestDoorOpen/>
      <RetryUntilSuccessful num_attempts="10">
        <Delay delay_msec="500"><IsDoorOpen/></Delay>
      </RetryUntilSuccessful>
    </Sequence>
  </BehaviorTree>
</root>
