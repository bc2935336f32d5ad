<!-- Every layout of node state that a checkpoint holds is in use after five ticks. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Sequence>
      <RunOnce><Script code="log := ''; place := 0; goal := 'dock'"/></RunOnce>
      <ParallelAll>
        <Repeat num_cycles="9"><Script code="log += 'r'"/></Repeat>
        <SequenceWithMemory>
          <AlwaysSuccess/>
          <Timeout msec="95"><Sleep msec="75" _onSuccess="log += 's'"/></Timeout>
        </SequenceWithMemory>
        <AsyncSequence>
          <AlwaysSuccess/>
          <Delay delay_msec="85"><Script code="log += 'd'"/></Delay>
        </AsyncSequence>
        <LoopString queue="a;b;c;d;e;f;g;h" value="{item}"><Script code="log += item"/></LoopString>
        <Parallel success_count="2" failure_count="2">
          <AlwaysSuccess/>
          <AlwaysFailure/>
          <Switch2 variable="{goal}" case_1="home" case_2="dock">
            <AlwaysFailure/>
            <Sleep msec="65" _onSuccess="log += 'p'"/>
            <AlwaysFailure/>
          </Switch2>
        </Parallel>
        <PipelineSequence>
          <RateController hz="15"><Script code="log += 't'"/></RateController>
          <GoalUpdatedController><Script code="log += 'g'"/></GoalUpdatedController>
          <ForceSuccess><WasEntryUpdated entry="goal" _onSuccess="log += 'w'"/></ForceSuccess>
          <Sleep msec="155"/>
        </PipelineSequence>
        <RecoveryNode number_of_retries="5">
          <Inverter><Sleep msec="15"/></Inverter>
          <RoundRobin>
            <Script code="log += '1'"/>
            <Script code="log += '2'"/>
            <Script code="log += '3'"/>
          </RoundRobin>
        </RecoveryNode>
        <Finally>
          <AlwaysFailure/>
          <TryCatch>
            <AlwaysSuccess/>
            <Sleep msec="105" _onSuccess="log += 'f'"/>
            <AlwaysFailure/>
          </TryCatch>
        </Finally>
      </ParallelAll>
    </Sequence>
  </BehaviorTree>
</root>
