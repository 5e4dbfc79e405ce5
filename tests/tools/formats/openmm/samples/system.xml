<?xml version="1.0" ?>
<System openmmVersion="8.2" type="System" version="1">
	<PeriodicBoxVectors>
		<A x="2" y="0" z="0"/>
		<B x="0" y="3" z="0"/>
		<C x="0" y="0" z="4"/>
	</PeriodicBoxVectors>
	<Particles>
		<Particle mass="12"/>
		<Particle mass="14"/>
		<Particle mass="12.5"/>
		<Particle mass="16"/>
		<Particle mass="1.008"/>
		<Particle mass="0">
			<OutOfPlaneSite p1="0" p2="1" p3="2" w12=".3" w13=".4" wc="5"/>
		</Particle>
	</Particles>
	<Constraints>
		<Constraint d=".1" p1="3" p2="4"/>
	</Constraints>
	<Forces>
		<Force name="Bonds" type="HarmonicBondForce" usesPeriodic="0" version="2">
			<Bonds>
				<Bond d=".125" k="1000" p1="0" p2="1"/>
			</Bonds>
		</Force>
		<Force type="HarmonicAngleForce" usesPeriodic="1" version="2">
			<Angles>
				<Angle a="2" k="300" p1="0" p2="1" p3="2"/>
			</Angles>
		</Force>
		<Force type="PeriodicTorsionForce" usesPeriodic="0" version="2">
			<Torsions>
				<Torsion k="7" p1="0" p2="1" p3="2" p4="3" periodicity="3" phase="-0"/>
			</Torsions>
		</Force>
		<Force type="RBTorsionForce" usesPeriodic="0" version="2">
			<Torsions>
				<Torsion c0="1" c1="2" c2="3" c3="4" c4="5" c5="6" p1="1" p2="2" p3="3" p4="4"/>
			</Torsions>
		</Force>
		<Force type="CMAPTorsionForce" usesPeriodic="0" version="2">
			<Maps>
				<Map size="2"><Energy e="1"/><Energy e="2"/><Energy e="3"/><Energy e="4"/></Map>
			</Maps>
			<Torsions>
				<Torsion a1="0" a2="1" a3="2" a4="3" b1="1" b2="2" b3="3" b4="4" map="0"/>
			</Torsions>
		</Force>
		<Force alpha="3" cutoff=".9" dispersionCorrection="1" ewaldTolerance=".0005" exceptionsUsePeriodic="0" includeDirectSpace="1" method="4" nx="20" ny="24" nz="30" rfDielectric="78.3" switchingDistance=".8" type="NonbondedForce" useSwitchingFunction="0" version="4">
			<GlobalParameters>
				<Parameter default=".5" name="lambda"/>
			</GlobalParameters>
			<ParticleOffsets>
				<Offset eps="0" parameter="lambda" particle="1" q="1" sig=".25"/>
			</ParticleOffsets>
			<ExceptionOffsets>
				<Offset eps="2" exception="1" parameter="lambda" q="0" sig="0"/>
			</ExceptionOffsets>
			<Particles>
				<Particle eps="0" q=".25" sig=".125"/>
				<Particle eps="0" q="-1" sig=".125"/>
				<Particle eps="0" q=".5" sig=".125"/>
				<Particle eps="0" q="-.5" sig=".125"/>
				<Particle eps="0" q=".25" sig=".125"/>
				<Particle eps="0" q="0" sig="1"/>
			</Particles>
			<Exceptions>
				<Exception eps="0" p1="0" p2="1" q="0" sig="1"/>
				<Exception eps="0" p1="3" p2="0" q="-.0625" sig=".2"/>
			</Exceptions>
		</Force>
		<Force cutoff=".9" energy="acoef(type1, type2)/r^12 - bcoef(type1, type2)/r^6;" method="2" name="LennardJones" switchingDistance=".7" type="CustomNonbondedForce" useLongRangeCorrection="0" useSwitchingFunction="1" version="3">
			<PerParticleParameters><Parameter name="type"/></PerParticleParameters>
			<GlobalParameters/>
			<ComputedValues/>
			<Particles>
				<Particle param1="1"/><Particle param1="1"/><Particle param1="0"/>
				<Particle param1="1"/><Particle param1="0"/><Particle param1="0"/>
			</Particles>
			<Exclusions>
				<Exclusion p1="0" p2="3"/>
				<Exclusion p1="1" p2="0"/>
			</Exclusions>
			<Functions>
				<Function name="acoef" type="Discrete2DFunction" version="1" xsize="2" ysize="2">
					<Values><Value v="1e-14"/><Value v="7e-14"/><Value v="7e-14"/><Value v="4e-14"/></Values>
				</Function>
				<Function name="bcoef" type="Discrete2DFunction" version="1" xsize="2" ysize="2">
					<Values><Value v="1e-7"/><Value v="2e-7"/><Value v="2e-7"/><Value v="4e-7"/></Values>
				</Function>
			</Functions>
			<InteractionGroups/>
		</Force>
		<Force energy="k*min(dtheta, 2*pi-dtheta)^2; dtheta = abs(theta-theta0);pi = 3.141593;" type="CustomTorsionForce" usesPeriodic="0" version="3">
			<PerTorsionParameters><Parameter name="k"/><Parameter name="theta0"/></PerTorsionParameters>
			<GlobalParameters/>
			<Torsions>
				<Torsion p1="1" p2="0" p3="2" p4="3" param1="40" param2=".5"/>
			</Torsions>
		</Force>
		<Force energy="lambda*periodicdistance(x, y, z, x0, 1, 2)^2" type="CustomExternalForce" version="1">
			<PerParticleParameters><Parameter name="x0"/></PerParticleParameters>
			<GlobalParameters><Parameter default=".5" name="lambda"/></GlobalParameters>
			<Particles><Particle index="2" param1=".75"/></Particles>
		</Force>
		<Force frequency="10" type="CMMotionRemover" version="1"/>
		<Force frequency="25" pressure="1" randomSeed="0" temperature="300" type="MonteCarloBarostat" version="1"/>
	</Forces>
</System>
