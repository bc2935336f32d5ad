<root BTCPP_format="4" main_tree_to_execute="Navigate">
  <!-- Each residual is the difference between two sensors' estimates of the robot's speed. A sensor
       that drifts raises the two alarms that it has a part in. -->
  <BehaviorTree ID="Navigate">
    <ReactiveSequence>
      <ForceSuccess>
        <ResidualFDI_ConditionNode name="LidarWheels" alarm="{lidar_wheels_alarm}"/>
      </ForceSuccess>
      <ForceSuccess>
        <ResidualFDI_ConditionNode name="LidarCamera" alarm="{lidar_camera_alarm}"/>
      </ForceSuccess>
      <ForceSuccess>
        <ResidualFDI_ConditionNode name="WheelsCamera" alarm="{wheels_camera_alarm}"/>
      </ForceSuccess>
      <ForceSuccess>
        <IsolateFault alarm_1="{lidar_wheels_alarm}" alarm_2="{lidar_camera_alarm}"
                      alarm_3="{wheels_camera_alarm}" faults="lidar;wheels;camera"
                      signatures="110;101;011" fault="{fault}"/>
      </ForceSuccess>
      <Switch2 variable="{fault}" case_1="none" case_2="lidar">
        <NavigateByLidar/>
        <Sequence>
          <NavigateByCamera/>
          <CleanLidar/>
          <Script code="repaired := true"/>
        </Sequence>
        <Stop/>
      </Switch2>
    </ReactiveSequence>
  </BehaviorTree>
</root>
