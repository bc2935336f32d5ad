<!-- Asks a fleet server again and again. The inner limit is learned, and the outer one is fixed. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Ask">
    <Fallback>
      <SecureRemoteLatencyMonitor crypto_timeout_sec="0.5" reason="{why}">
        <RetryUntilSuccessful num_attempts="5">
          <AdaptiveTimeout min_msec="50" timeout_msec="{limit}" srtt_msec="{srtt}">
            <Action ID="AskFleet"/>
          </AdaptiveTimeout>
        </RetryUntilSuccessful>
      </SecureRemoteLatencyMonitor>
      <Action ID="DecideAlone"/>
    </Fallback>
  </BehaviorTree>
</root>
