<!-- Plain control flow, in 30 nodes. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <ReactiveFallback>
      <ReactiveSequence>
        <Look/>
        <Inverter><Look/></Inverter>
        <Work/>
      </ReactiveSequence>
      <Sequence>
        <Fallback>
          <Look/>
          <RetryUntilSuccessful num_attempts="3"><Work/></RetryUntilSuccessful>
        </Fallback>
        <Timeout msec="500">
          <ReactiveSequence><Look/><Look/><Work/></ReactiveSequence>
        </Timeout>
        <Repeat num_cycles="2">
          <Sequence>
            <Fallback><Look/><Work/></Fallback>
            <Work/>
            <Inverter><Look/></Inverter>
          </Sequence>
        </Repeat>
        <Fallback><Look/><Look/><Work/><Work/></Fallback>
        <Work/>
      </Sequence>
    </ReactiveFallback>
  </BehaviorTree>
</root>
