(** The words of Statements.v: what is compared, what a theorem requires of it, its symbols, and its left side. *)

From Stability Require Export Definitions.

(** A theorem [gives] a bound wherever its hypotheses hold. It claims that its [left_side] is at most that bound. *)
Record claim := Claim { subject : Type; left_side : subject -> R -> Prop; gives : subject -> R -> Prop }.
Arguments Claim {subject}.

Definition holds t := forall c bound, gives t c bound -> left_side t c bound.

(** The hypotheses can be met, and by predictors that differ. *)
Definition has_example t := exists c bound, gives t c bound /\ ~ left_side t c 0.

(** * Two SVMs. A fixed offset is part of the loss. *)

Inductive loss_on (Y : Type) := Pointwise (L : Y -> R -> R) | Pairwise (L : Y * Y -> R -> R).
Arguments Pointwise {Y}. Arguments Pairwise {Y}.

Record setting := {
  input : Type; label : Type; support : list (input * label);
  loss : loss_on label; free_intercept : bool;
  exponent : R; exponent_at_least_1 : 1 <= exponent;
  row_count : R }.

Definition risk_under s :=
  match loss s with Pointwise L => mean_loss (support s) L | Pairwise L => mean_pair_loss (support s) L end.

Record svm s := {
  measure : input s * label s -> R; lambda : R; gram : input s -> input s -> R;
  coefficients : expansion (input s); bias : R;
  measure_probability : probability (support s) measure; lambda_positive : 0 < lambda; gram_kernel : kernel gram;
  fitted : least (free_intercept s) (risk_under s measure) lambda gram coefficients bias }.
Arguments measure {s}. Arguments lambda {s}. Arguments gram {s}. Arguments coefficients {s}. Arguments bias {s}.

Definition without_intercept {s} (m : svm s) := eval (gram m) (coefficients m).
Definition prediction {s} (m : svm s) := predictor (gram m) (coefficients m) (bias m).

(** [paired] matters only to the theorems on rows that moved. *)
Record comparison := {
  common :> setting; first : svm common; second : svm common;
  paired : (input common * label common) * (input common * label common) -> R }.

Definition difference c x := prediction (first c) x - prediction (second c) x.
Definition difference_of_f c x := without_intercept (first c) x - without_intercept (second c) x.
Definition kernel_difference c x x' := gram (first c) x x' - gram (second c) x x'.

(** ** What a theorem may require *)

Definition intercept s := free_intercept s = true.
Definition no_intercept s := free_intercept s = false.
Definition pointwise s := exists L, loss s = Pointwise L.
(** An intercept would cancel in a pairwise loss, so there is none. *)
Definition pairwise s := (exists L, loss s = Pairwise L) /\ no_intercept s.
Definition row_dropped (c : comparison) := forall z, (1 - 1 / row_count c) * measure (second c) z <= measure (first c) z.

(** ** The symbols. Where the program takes a supremum, any upper bound will do. *)

Definition is_lam1 c lam1 := lam1 = lambda (first c).
Definition is_lam2 c lam2 := lam2 = lambda (second c).
Definition is_lam_max c lam_max := lam_max = Rmax (lambda (first c)) (lambda (second c)).
Definition is_n s n := n = row_count s /\ 0 < n.
Definition is_tv (c : comparison) tv := tv = total_variation (support c) (measure (first c)) (measure (second c)).
Definition is_lip s lip := match loss s with Pointwise L | Pairwise L => lipschitz_loss L lip end.
Definition is_smooth s smooth := match loss s with Pointwise L | Pairwise L => smooth_loss L smooth end.
Definition is_kappa c kappa := 0 < kappa /\ forall x, gram (first c) x x <= kappa ^ 2 /\ gram (second c) x x <= kappa ^ 2.
Definition is_delta c delta := 0 <= delta /\ forall x x', Rabs (kernel_difference c x x') <= delta.
Definition is_delta_p (c : comparison) delta_p :=
  lp_norm (list_prod (support c) (support c)) (product (measure (first c))) (exponent c)
    (fun k => kernel_difference c (fst (fst k)) (fst (snd k))) <= delta_p.
Definition is_eta c eta := 0 <= eta /\ forall x, rkhs_le (gram (first c)) (kernel_difference c x) eta.
Definition is_sup_bound c sup_bound := 0 <= sup_bound /\ sup_le (difference c) sup_bound.

Definition is_spread_bound c spread_bound := spread_le (difference_of_f c) spread_bound.
Definition is_diameter c diameter := 0 < diameter /\ forall x x',
  squared_distance (gram (first c)) x x' <= diameter ^ 2 /\ squared_distance (gram (second c)) x x' <= diameter ^ 2.

(** Move the first intercept by more than this, and the risk's slope in it exceeds lip·tv. *)
Definition is_intercept_shift (c : comparison) intercept_shift := exists lip, is_lip c lip /\ forall t h,
  subgradient (fun b => risk_under c (measure (first c)) (fun x => prediction (first c) x + b)) t h ->
  Rabs h <= lip * total_variation (support c) (measure (first c)) (measure (second c)) -> Rabs t <= intercept_shift.

(** A row that is not paired counts as moved by one [unit]. *)
Definition is_unit (c : comparison) unit := if free_intercept c then is_diameter c unit else is_kappa c unit.
Definition is_unpaired (c : comparison) unpaired :=
  partial_coupling (support c) (measure (first c)) (measure (second c)) (paired c)
  /\ exists unit, is_unit c unit
    /\ left_unpaired (support c) (measure (first c)) (measure (second c)) (paired c) * unit <= unpaired.

Definition over_pairs (c : comparison) u := sum (list_prod (support c) (support c)) (fun k => paired c k * u k).
Definition distance_moved (c : comparison) (k : (input c * label c) * (input c * label c)) :=
  sqrt (Rmax (squared_distance (gram (first c)) (fst (fst k)) (fst (snd k)))
             (squared_distance (gram (second c)) (fst (fst k)) (fst (snd k)))).
Definition labels_moved (c : comparison) gap := forall L, loss c = Pointwise L -> label_gaps L (paired c) gap.
Definition is_move_x c move_x := over_pairs c (distance_moved c) <= move_x.
Definition is_move_x_rms c move_x_rms := sqrt (over_pairs c (fun k => distance_moved c k ^ 2)) <= move_x_rms.
Definition is_move_y c move_y := exists gap, labels_moved c gap /\ over_pairs c (fun k => Rabs (gap k)) <= move_y.
Definition is_move_y_rms c move_y_rms :=
  exists gap, labels_moved c gap /\ sqrt (over_pairs c (fun k => gap k ^ 2)) <= move_y_rms.

(** ** The left sides *)

Definition sup_at_most c := sup_le (difference c).
Definition lp_at_most (c : comparison) bound :=
  lp_norm (support c) (measure (first c)) (exponent c) (fun z => difference c (fst z)) <= bound.
Definition spread_at_most c := spread_le (difference_of_f c).
Definition rkhs_at_most c := rkhs_le (gram (first c)) (difference_of_f c).
Definition risk_at_most (c : comparison) bound :=
  Rabs (risk_under c (measure (first c)) (prediction (first c)) - risk_under c (measure (second c)) (prediction (second c)))
  <= bound.

(** * Two localized SVMs. Each has numbered regions, and for each an SVM of the measure conditioned on it. *)

Definition mass_of {s} (P : input s * label s -> R) (inside : input s -> bool) :=
  sum (support s) (fun z => if inside (fst z) then P z else 0).

Record localized_svm s := {
  whole : input s * label s -> R; regions : list nat;
  inside : nat -> input s -> bool; weight : nat -> input s -> R; local : nat -> svm s;
  whole_probability : probability (support s) whole;
  weight_nonneg : forall a x, 0 <= weight a x;
  weights_add_up : forall x, sum regions (fun a => weight a x) = 1;
  weight_outside : forall a x, inside a x = false -> weight a x = 0;
  conditioned : forall a z, In a regions ->
    mass_of whole (inside a) * measure (local a) z = if inside a (fst z) then whole z else 0 }.
Arguments whole {s}. Arguments regions {s}. Arguments inside {s}. Arguments weight {s}. Arguments local {s}.

Definition localized_prediction {s} (m : localized_svm s) x :=
  sum (regions m) (fun a => weight m a x * prediction (local m a) x).

(** A bound runs over the [pieces]: each pairs a region of the first with one of the second. *)
Record regional := { shared :> setting; one : localized_svm shared; two : localized_svm shared; pieces : list (nat * nat) }.

Record piece := { compared :> comparison; piece_mass : R }.
Definition piece_of (c : regional) k := {|
  compared := {| first := local (one c) (fst k); second := local (two c) (snd k); paired _ := 0 |};
  piece_mass := mass_of (whole (one c)) (fun x => andb (inside (one c) (fst k) x) (inside (two c) (snd k) x)) |}.

Definition localized (c : regional) := pointwise c.
Definition same_regions c :=
  regions (two c) = regions (one c) /\ inside (two c) = inside (one c) /\ weight (two c) = weight (one c)
  /\ pieces c = map (fun a => (a, a)) (regions (one c)).
Definition partitions c :=
  (forall a x, weight (one c) a x = 0 \/ weight (one c) a x = 1)
  /\ (forall a x, weight (two c) a x = 0 \/ weight (two c) a x = 1)
  /\ forall a b, In a (regions (one c)) -> In b (regions (two c)) -> 0 < piece_mass (piece_of c (a, b)) ->
    In (a, b) (pieces c).

Definition is_mass_p c mass_p := mass_p = power (piece_mass c) (/ exponent c).

(** Every piece is given a term, and [combine] makes the bound of them. *)
Definition over_regions combine c (gives : piece -> R -> Prop) (bound : R) :=
  exists term, (forall k, In k (pieces c) -> gives (piece_of c k) (term k)) /\ bound = combine (pieces c) term.
Definition sum_over_regions := over_regions sum.
Definition max_over_regions := over_regions (fun l term => fold_right Rmax 0 (map term l)).
Definition norm_over_regions (c : regional) :=
  over_regions (fun l term => power (sum l (fun k => power (term k) (exponent c))) (/ exponent c)) c.

Definition regional_difference c x := localized_prediction (one c) x - localized_prediction (two c) x.
Definition regional_sup_at_most c := sup_le (regional_difference c).
Definition regional_lp_at_most (c : regional) bound :=
  lp_norm (support c) (whole (one c)) (exponent c) (fun z => regional_difference c (fst z)) <= bound.
