<root BTCPP_format="4" main_tree_to_execute="Survey">
  <!-- Surveys as well as the battery allows. The margin is the way back to the dock. -->
  <BehaviorTree ID="Survey">
    <ReactiveSequence>
      <UpdateBatteryState output_battery="{watt_hours}" full_level="200" required="false"/>
      <Fallback>
        <EnergyGuard name="Thorough" current_level="{watt_hours}" margin="20"
                     estimate="{thorough_cost}" reason="{why}">
          <Sequence>
            <SetHardwareProfile name="WakeLidar" profile="full"/>
            <Repeat num_cycles="3">
              <Sequence>
                <DriveLane energy="12"/>
                <ScanShelves energy="18"/>
              </Sequence>
            </Repeat>
          </Sequence>
        </EnergyGuard>
        <Sequence name="Quick">
          <IsEnergySufficient current_level="{watt_hours}" required_energy="36" margin="20"/>
          <SetHardwareProfile name="SaveEnergy" profile="eco"/>
          <DriveAllLanes/>
        </Sequence>
        <ReturnToDock/>
      </Fallback>
    </ReactiveSequence>
  </BehaviorTree>
</root>
