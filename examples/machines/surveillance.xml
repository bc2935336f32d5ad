<root BTCPP_format="4" main_tree_to_execute="Surveillance">
  <BehaviorTree ID="Surveillance">
    <StateMachine name="Mission" initial="Check" successes="finished" failures="failed">
      <State name="Check">
        <SubTree ID="PreFlight"/>
        <Transition on="passed" to="Takeoff" autonomy="low"/>
        <Transition on="FAILURE" to="failed" autonomy="full"/>
      </State>

      <State name="Takeoff">
        <Climb height="30"/>
        <Transition on="SUCCESS" to="Patrol" autonomy="high"/>
        <Transition on="FAILURE" to="Emergency" autonomy="full"/>
      </State>

      <State name="Patrol">
        <Concurrence name="Watch" successes="patrol_complete;anomaly_detected" failures="low_battery">
          <State name="Route">
            <FlyWaypoints/>
          </State>
          <State name="Camera">
            <DetectAnomaly/>
          </State>
          <State name="Battery">
            <Fallback>
              <KeepRunningUntilFailure>
                <ScriptCondition code="battery > 20"/>
              </KeepRunningUntilFailure>
              <EndWith outcome="critical"/>
            </Fallback>
          </State>
          <!-- Of those that fit in one tick, the first is taken. -->
          <Transition on="Battery:critical" to="low_battery"/>
          <Transition on="Camera:SUCCESS" to="anomaly_detected"/>
          <Transition on="Route:SUCCESS" to="patrol_complete"/>
          <Transition on="Route:FAILURE" to="FAILURE"/>
          <Transition on="Camera:FAILURE" to="FAILURE"/>
        </Concurrence>
        <Transition on="patrol_complete" to="Return" autonomy="high"/>
        <Transition on="anomaly_detected" to="Investigate" autonomy="low"/>
        <Transition on="low_battery" to="Return" autonomy="full"/>
        <Transition on="FAILURE" to="Emergency"/>
        <!-- This one does not wait for a late answer to the others. -->
        <Transition if="battery &lt;= 5" to="Emergency"/>
      </State>

      <State name="Investigate">
        <Inspect/>
        <Transition on="SUCCESS" to="Patrol" autonomy="high"/>
        <Transition on="FAILURE" to="Return"/>
        <Transition if="battery &lt;= 20" to="Return"/>
      </State>

      <State name="Return">
        <Sequence>
          <FlyHome/>
          <Land/>
        </Sequence>
        <Transition on="SUCCESS" to="finished"/>
        <Transition on="FAILURE" to="Emergency"/>
      </State>

      <State name="Emergency">
        <LandHere/>
        <Transition on="SUCCESS" to="failed"/>
        <Transition on="FAILURE" to="failed"/>
      </State>
    </StateMachine>
  </BehaviorTree>

  <BehaviorTree ID="PreFlight">
    <StateMachine name="Checks" successes="passed">
      <State name="Sensors">
        <CheckSensors/>
        <Transition on="SUCCESS" to="Motors"/>
        <Transition on="FAILURE" to="FAILURE"/>
      </State>
      <State name="Motors">
        <CheckMotors/>
        <Transition on="SUCCESS" to="passed"/>
        <Transition on="FAILURE" to="FAILURE"/>
      </State>
    </StateMachine>
  </BehaviorTree>
</root>
