<root BTCPP_format="4">
  <BehaviorTree ID="Cart">
    <RetryUntilSuccessful num_attempts="3">
      <Sequence>
        <Timeout msec="200" name="wait for a clear path">
          <RetryUntilSuccessful num_attempts="-1">
            <PathIsClear distance_mm="{distance_mm}" at_least_mm="500"/>
          </RetryUntilSuccessful>
        </Timeout>
        <ReactiveSequence>
          <PathIsClear distance_mm="{distance_mm}" at_least_mm="300" name="guard"/>
          <Drive to_mm="80" position_mm="{position_mm}"/>
        </ReactiveSequence>
      </Sequence>
    </RetryUntilSuccessful>
  </BehaviorTree>
</root>
