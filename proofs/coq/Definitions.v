(** Measures, kernels, losses and minimizers. Vocabulary.v builds the words of the theorems from these. *)

From Coq Require Export Reals List.
Export ListNotations.
Open Scope R_scope.

Fixpoint sum {A} (l : list A) (f : A -> R) : R :=
  match l with [] => 0 | a :: rest => f a + sum rest f end.

(** * Measures. [P z] is the mass of the point z. The list [Z] holds the supports of all measures in sight. *)

Record probability {A} (Z : list A) (P : A -> R) : Prop := {
  distinct : NoDup Z;
  mass_nonneg : forall z, 0 <= P z;
  mass_one : sum Z P = 1 }.

Definition total_variation {A} (Z : list A) (P1 P2 : A -> R) := sum Z (fun z => Rabs (P1 z - P2 z)).

(** [pi (z, z')] is the mass that moves from the row z of P1 to the row z' of P2. The rest of each is not paired. *)
Definition first_rest {A} (Z : list A) (P1 : A -> R) (pi : A * A -> R) z := P1 z - sum Z (fun z' => pi (z, z')).
Definition second_rest {A} (Z : list A) (P2 : A -> R) (pi : A * A -> R) z' := P2 z' - sum Z (fun z => pi (z, z')).
Definition partial_coupling {A} (Z : list A) P1 P2 pi :=
  (forall k, 0 <= pi k) /\ (forall z, 0 <= first_rest Z P1 pi z) /\ (forall z, 0 <= second_rest Z P2 pi z).
Definition left_unpaired {A} (Z : list A) P1 P2 pi := total_variation Z (first_rest Z P1 pi) (second_rest Z P2 pi).

(** * Kernels. The list of the pairs (a_i, x_i) stands for the function Σ a_i K(·, x_i). *)

Definition expansion X := list (R * X).

(** Σ a_i u(x_i), which is the inner product with u if u is in the kernel's space. *)
Definition pairing {X} (f : expansion X) (u : X -> R) := sum f (fun term => fst term * u (snd term)).
Definition eval {X} (K : X -> X -> R) f := fun x => pairing f (K x).
Definition dot {X} (K : X -> X -> R) f g := pairing f (eval K g).
Definition norm {X} (K : X -> X -> R) f := sqrt (dot K f f).

(** ‖Φ(x) − Φ(x')‖², where Φ(x) = K(·, x). *)
Definition squared_distance {X} (K : X -> X -> R) x x' := K x x + K x' x' - 2 * K x x'.

Record kernel {X} (K : X -> X -> R) : Prop := {
  symmetric : forall x x', K x x' = K x' x;
  semidefinite : forall f, 0 <= dot K f f }.

(** * Sizes of a function u, which need not be an expansion. *)

Definition sup_le {X} (u : X -> R) c := forall x, Rabs (u x) <= c.

Definition spread_le {X} (u : X -> R) c := forall x x', u x - u x' <= c.

(** u lies in the Hilbert space of K, with a norm of at most c. By Riesz's theorem that is the case exactly if u,
    as a functional on the expansions, is bounded by c. *)
Definition rkhs_le {X} (K : X -> X -> R) (u : X -> R) c := 0 <= c /\ forall g, pairing g u <= c * norm K g.

(** [Rpower 0 p] is 1, so 0 needs a case of its own. *)
Definition power t p := if Rlt_dec 0 t then Rpower t p else 0.
Definition lp_norm {A} (Z : list A) (P : A -> R) p (u : A -> R) :=
  power (sum Z (fun z => P z * power (Rabs (u z)) p)) (/ p).

(** P ⊗ P, on the list [list_prod Z Z] of all pairs. *)
Definition product {A} (P : A -> R) (k : A * A) := P (fst k) * P (snd k).

(** * Losses. [L y t] is the loss of the prediction t at the label y. *)

Definition convex (phi : R -> R) :=
  forall s t a, 0 <= a <= 1 -> phi (a * s + (1 - a) * t) <= a * phi s + (1 - a) * phi t.
Definition subgradient (phi : R -> R) t h := forall s, phi t + h * (s - t) <= phi s.
Definition lipschitz (phi : R -> R) c := forall s t, Rabs (phi s - phi t) <= c * Rabs (s - t).

Definition lipschitz_loss {Y} (L : Y -> R -> R) lip := 0 <= lip /\ forall y, convex (L y) /\ lipschitz (L y) lip.
Definition smooth_loss {Y} (L : Y -> R -> R) smooth :=
  0 < smooth /\ forall y, exists L', (forall t, derivable_pt_lim (L y) t (L' t)) /\ lipschitz L' smooth.

(** The losses of two paired rows differ by a translation: y' − y for a loss of the residual, and 0 for equal labels. *)
Definition label_gaps {X Y} (L : Y -> R -> R) (pi gap : (X * Y) * (X * Y) -> R) :=
  forall k, 0 < pi k -> forall t, L (snd (snd k)) (t + gap k) = L (snd (fst k)) t.

Definition shifted {Y} (L : Y -> R -> R) y t := L y t - L y 0.

(** * Risks and minimizers. A pairwise loss sees both labels, and the difference of the two predictions. *)

Definition mean_loss {X Y} (Z : list (X * Y)) (L : Y -> R -> R) (P : X * Y -> R) (u : X -> R) :=
  sum Z (fun z => P z * shifted L (snd z) (u (fst z))).

Definition mean_pair_loss {X Y} (Z : list (X * Y)) (L : Y * Y -> R -> R) (P : X * Y -> R) (u : X -> R) :=
  sum Z (fun z => sum Z (fun z' => P z * P z' * shifted L (snd z, snd z') (u (fst z) - u (fst z')))).

(** Least among the expansions. For a Lipschitz loss that is the one minimizer in the Hilbert space: see Hilbert.v. *)
Definition minimizer {X} (risk : (X -> R) -> R) lam K (f : expansion X) :=
  forall g, risk (eval K f) + lam * dot K f f <= risk (eval K g) + lam * dot K g g.

Definition predictor {X} K (f : expansion X) b := fun x => eval K f x + b.

(** (f, b) has the least objective. The intercept b is free, or else it is 0. *)
Definition allowed (free : bool) (b : R) := free = false -> b = 0.
Definition least {X} free (risk : (X -> R) -> R) lam K (f : expansion X) b :=
  allowed free b /\ forall g c, allowed free c ->
  risk (predictor K f b) + lam * dot K f f <= risk (predictor K g c) + lam * dot K g g.
