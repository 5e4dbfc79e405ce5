<?xml version="1.0" ?>
<System openmmVersion="8.6.1" type="System" version="1">
	<PeriodicBoxVectors>
		<A x="2" y="0" z="0"/>
		<B x="0" y="3" z="0"/>
		<C x="0" y="0" z="4"/>
	</PeriodicBoxVectors>
	<Particles><Particle mass="12"/><Particle mass="14"/><Particle mass="12.5"/><Particle mass="16"/><Particle mass="1.008"/><Particle mass="2"/></Particles>
	<Constraints/>
	<Forces>
		<Force energy="lambda*k*(r-r0)^4" forceGroup="1" name="Quartic" type="CustomBondForce" usesPeriodic="1" version="3">
			<PerBondParameters><Parameter name="k"/><Parameter name="r0"/></PerBondParameters>
			<GlobalParameters><Parameter default=".5" name="lambda"/></GlobalParameters>
			<EnergyParameterDerivatives><Parameter name="lambda"/></EnergyParameterDerivatives>
			<Bonds>
				<Bond p1="0" p2="1" param1="4000" param2=".5"/>
				<Bond p1="4" p2="2" param1="3000" param2=".25"/>
			</Bonds>
		</Force>
		<Force energy="k*(cos(theta)-c)^2; c=-0.5" forceGroup="2" type="CustomAngleForce" usesPeriodic="0" version="3">
			<PerAngleParameters/>
			<GlobalParameters><Parameter default="300" name="k"/></GlobalParameters>
			<EnergyParameterDerivatives/>
			<Angles>
				<Angle p1="0" p2="1" p3="2"/>
			</Angles>
		</Force>
		<Force energy="(theta-theta0)^2" forceGroup="3" type="CustomTorsionForce" usesPeriodic="0" version="3">
			<PerTorsionParameters><Parameter name="theta0"/></PerTorsionParameters>
			<GlobalParameters/>
			<EnergyParameterDerivatives/>
			<Torsions>
				<Torsion p1="1" p2="0" p3="2" p4="3" param1="3"/>
			</Torsions>
		</Force>
		<Force energy="lambda*(z-z0)^2+x" forceGroup="4" type="CustomExternalForce" version="1">
			<PerParticleParameters><Parameter name="z0"/></PerParticleParameters>
			<GlobalParameters><Parameter default=".5" name="lambda"/></GlobalParameters>
			<Particles><Particle index="4" param1="2"/></Particles>
		</Force>
		<Force energy="wave(angle(p1,p2,p3))*sheet(distance(p1,p3),z3)+cube(0,1,n)" forceGroup="5" particles="3" type="CustomCompoundBondForce" usesPeriodic="0" version="3">
			<PerBondParameters><Parameter name="n"/></PerBondParameters>
			<GlobalParameters/>
			<EnergyParameterDerivatives/>
			<Bonds>
				<Bond p1="2" p2="0" p3="3" param1="1"/>
			</Bonds>
			<Functions>
				<Function max="2" min="-1" name="wave" periodic="1" type="Continuous1DFunction" version="2">
					<Values><Value v="1"/><Value v="3"/><Value v="2"/><Value v="1"/></Values>
				</Function>
				<Function name="sheet" periodic="0" type="Continuous2DFunction" version="2" xmax="1" xmin="0" xsize="2" ymax="3" ymin="-2" ysize="3">
					<Values><Value v="1"/><Value v="2"/><Value v="4"/><Value v="8"/><Value v="16"/><Value v="32"/></Values>
				</Function>
				<Function name="cube" type="Discrete3DFunction" version="1" xsize="1" ysize="2" zsize="2">
					<Values><Value v="5"/><Value v="6"/><Value v="7"/><Value v="9"/></Values>
				</Function>
			</Functions>
		</Force>
		<Force energy="10*distance(g1,g2)+y1" forceGroup="6" groups="2" type="CustomCentroidBondForce" usesPeriodic="0" version="3">
			<PerBondParameters/>
			<GlobalParameters/>
			<EnergyParameterDerivatives/>
			<Groups>
				<Group><Particle p="0"/><Particle p="1"/><Particle p="2"/></Group>
				<Group><Particle p="3" weight="1"/><Particle p="4" weight="3"/></Group>
				<Group><Particle p="5"/></Group>
			</Groups>
			<Bonds>
				<Bond g1="1" g2="0"/>
			</Bonds>
			<Functions/>
		</Force>
		<Force cutoff=".875" energy="h1*h2*depth(type1+type2)/(0.1+r)^6" forceGroup="7" method="2" switchingDistance=".25" type="CustomNonbondedForce" useLongRangeCorrection="1" useSwitchingFunction="1" version="3">
			<PerParticleParameters><Parameter name="type"/></PerParticleParameters>
			<GlobalParameters><Parameter default=".5" name="lambda"/></GlobalParameters>
			<ComputedValues><Value expression="lambda+type" name="h"/>
			</ComputedValues>
			<EnergyParameterDerivatives/>
			<Particles><Particle param1="1"/><Particle param1="1"/><Particle param1="0"/><Particle param1="1"/><Particle param1="0"/><Particle param1="0"/></Particles>
			<Exclusions>
				<Exclusion p1="3" p2="0"/>
			</Exclusions>
			<Functions>
				<Function name="depth" type="Discrete1DFunction" version="1">
					<Values><Value v=".5"/><Value v=".25"/><Value v=".125"/></Values>
				</Function>
			</Functions>
			<InteractionGroups>
				<InteractionGroup>
					<Set1><Particle index="0"/><Particle index="1"/></Set1>
					<Set2><Particle index="1"/><Particle index="3"/><Particle index="4"/></Set2>
				</InteractionGroup>
				<InteractionGroup>
					<Set1><Particle index="2"/></Set1>
					<Set2><Particle index="5"/></Set2>
				</InteractionGroup>
			</InteractionGroups>
		</Force>
	</Forces>
</System>
