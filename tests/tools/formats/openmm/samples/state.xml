<?xml version="1.0" ?>
<State openmmVersion="8.2" stepCount="5000000001" time="2.5" type="State" version="1">
	<PeriodicBoxVectors>
		<A x="2.5" y="0" z="0"/>
		<B x=".5" y="3" z="0"/>
		<C x="-1" y="1" z="4"/>
	</PeriodicBoxVectors>
	<Parameters MonteCarloPressure="200" lambda=".25" unused="9"/>
	<Positions>
		<Position x="0" y="0" z="0"/>
		<Position x=".15" y="0" z="0"/>
		<Position x=".2" y=".14" z="0"/>
		<Position x=".33" y=".16" z=".07"/>
		<Position x=".33" y=".24" z=".13"/>
		<Position x=".125" y=".056" z=".105"/>
	</Positions>
	<Velocities>
		<Velocity x=".1" y="-.2" z=".3"/>
		<Velocity x="0" y="0" z="0"/>
		<Velocity x="0" y="0" z="0"/>
		<Velocity x="0" y="0" z="0"/>
		<Velocity x="1" y="0" z="1e-3"/>
		<Velocity x="0" y="0" z="0"/>
	</Velocities>
</State>
