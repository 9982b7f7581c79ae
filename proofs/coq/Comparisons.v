(** The lemmas of Paths.v and Transport.v, in the words of Vocabulary.v. *)

From Stability Require Export Localized Transport Intercept.

Notation lam_max_of c := (Rmax (lambda (first c)) (lambda (second c))).
Notation tv_of c := (total_variation (support c) (measure (first c)) (measure (second c))).

Lemma no_intercept_prediction {s} (m : svm s) : no_intercept s -> prediction m = without_intercept m.
Proof. intros H. unfold prediction. rewrite (proj1 (fitted s m) H). apply predictor_0. Qed.

Lemma no_intercept_difference {c : comparison} : no_intercept c -> difference c = difference_of_f c.
Proof. intros H. unfold difference. now rewrite !no_intercept_prediction. Qed.

Section Comparison.
Context {c : comparison}.

Notation free := (free_intercept c).
Notation lam1 := (lambda (first c)).
Notation lam2 := (lambda (second c)).
Notation lam_max := (lam_max_of c).
Notation K1 := (gram (first c)).
Notation K2 := (gram (second c)).

Let Hmax : 0 < lam_max := max_positive _ _ (lambda_positive _ _).

Definition both (A : svm c -> Prop) := forall m, m = first c \/ m = second c -> A m.
Definition radii r := both (fun m => radius free (gram m) r).

Lemma radii_by_kappa {kappa} : is_kappa c kappa -> radii kappa.
Proof. intros [? H] m Hm. apply radius_by_kappa; [apply m | easy | destruct Hm as [-> | ->]; apply H]. Qed.

Lemma radii_by_diameter {D} : intercept c -> is_diameter c D -> radii (D / 2).
Proof. intros E [? H] m Hm. rewrite E. apply radius_by_diameter; [apply m | easy | destruct Hm as [-> | ->]; apply H]. Qed.

Lemma unit_reaches {unit} : is_unit c unit -> both (fun m => reaches free (gram m) unit).
Proof.
  unfold is_unit. intros H m Hm. destruct free, H as [? H]; [apply reaches_by_diameter | apply reaches_by_kappa];
    try apply m; try easy; destruct Hm as [-> | ->]; apply H.
Qed.

Lemma diameter_by_kappa {kappa} : is_kappa c kappa -> is_diameter c (2 * kappa).
Proof.
  intros [? H]. split; [lra|]. intros x x'.
  assert (Hsum : forall m : svm c, 0 <= gram m x x + gram m x' x' + 2 * gram m x x').
  { intros m. generalize (semidefinite _ (gram_kernel _ m) [(1, x); (1, x')]). cbn.
    rewrite (symmetric _ (gram_kernel _ m) x' x). lra. }
  unfold squared_distance. generalize (H x) (H x') (Hsum (first c)) (Hsum (second c)). lra.
Qed.

Lemma both_rows {L lip r} : loss c = Pointwise L -> is_lip c lip -> radii r ->
  both (fun m => solved (rows (support c) (shifted L)) free lip r 1 1 (measure m) (lambda m) (gram m) (coefficients m)
    (bias m)).
Proof.
  intros E Hlip Hr m Hm. generalize Hlip (fitted _ m). unfold is_lip, risk_under. rewrite E, rows_total. intros ? ?.
  split; auto using rows_weights, measure_probability, lambda_positive, gram_kernel.
  - now apply (rows_regular _ _ _ _ (measure_probability _ m)).
  - intros _ z. exact (pairing_point (fst z) (fun _ => 1)).
Qed.

(** * How far a change of the measure moves f *)

Definition rows_move N := forall L, loss c = Pointwise L ->
  measure_moves (rows (support c) (shifted L)) free (measure (first c)) (measure (second c)) lam_max K1 K2 N.

Lemma distance_moved_bounds : both (fun m => forall k,
  0 <= distance_moved c k /\ squared_distance (gram m) (fst (fst k)) (fst (snd k)) <= distance_moved c k ^ 2).
Proof.
  intros m Hm k. split; [apply sqrt_pos|]. unfold distance_moved. set (t := Rmax _ _).
  apply Rle_trans with t; [destruct Hm as [-> | ->]; [apply Rmax_l | apply Rmax_r]|].
  destruct (Rle_dec 0 t); [rewrite pow2_sqrt | generalize (pow2_ge_0 (sqrt t))]; lra.
Qed.

Lemma rows_move_by_norm N : (forall L, loss c = Pointwise L -> both (fun m =>
    forall (s : solution (rows (support c) (shifted L)) free (measure (first c)) lam_max (gram m))
           (s' : solution (rows (support c) (shifted L)) free (measure (second c)) lam_max (gram m)),
    norm (gram m) (sub (expanded s) (expanded s')) <= N)) -> rows_move N.
Proof. intros H L E K [-> | ->] s s'; rewrite change_expanded; apply rkhs_le_norm, H; auto using gram_kernel. Qed.

Lemma rows_replaced {lip r unit} : is_lip c lip -> radii r -> is_unit c unit ->
  rows_move (lip * unit * tv_of c / (2 * lam_max)).
Proof.
  intros Hlip Hr Hunit%unit_reaches. apply rows_move_by_norm.
  intros L E m Hm s s'. unfold is_lip in Hlip. rewrite E in Hlip.
  assert (Efirst : forall P, first_rest (support c) P (fun _ => 0) = P)
    by (intros; extensionality z; unfold first_rest; rewrite sum_zero; ring).
  assert (Hnone : partial_coupling (support c) (measure (first c)) (measure (second c)) (fun _ => 0)).
  { split; [intros; lra|].
    unfold first_rest, second_rest. split; intros z; rewrite sum_zero, Rminus_0_r; apply measure_probability. }
  pose proof (energy_by_pairs s s' Hlip Hmax (gram_kernel _ m) (Hunit m Hm) Hnone (Rle_refl _) (fun _ => 0) ltac:(intros;
    lra)) as H.
  change (left_unpaired _ ?P1 ?P2 _)
    with (total_variation (support c) (first_rest (support c) P1 (fun _ => 0))
      (first_rest (support c) P2 (fun _ => 0))) in H.
  rewrite !Efirst, sum_scale_r in H. apply le_div, le_of_quadratic; [lra | | apply (Rmult_le_compat_l lam_max) in H; lra].
  apply Rmult_le_pos; [apply Rmult_le_pos; [apply Hlip | apply (Hunit m Hm)] | apply sum_nonneg; auto using Rabs_pos].
Qed.

Definition root a b := (a + sqrt (a ^ 2 + 8 * lam_max * b)) / (4 * lam_max).

Lemma rows_moved {lip r unpaired move_x move_y} : is_lip c lip -> radii r ->
  is_unpaired c unpaired -> is_move_x c move_x -> is_move_y c move_y ->
  rows_move (root (lip * unpaired) (2 * lip * (lip * r / (2 * lam_max) * move_x + move_y))).
Proof.
  intros Hlip Hr (Hpi & unit & Hunit%unit_reaches & Hleft) Hx (gap & Hgap & Hy). apply rows_move_by_norm.
  intros L E m Hm s s'. unfold is_lip in Hlip. rewrite E in Hlip. apply largest_root; [easy|].
  exact (lipschitz_energy s s' Hlip (measure_probability _ _) (measure_probability _ _) Hmax (gram_kernel _ m) (Hr m Hm)
           (Hunit m Hm) Hpi Hleft (distance_moved_bounds m Hm) (Hgap L E) Hx Hy).
Qed.

Lemma rows_moved_smoothly {lip r smooth unpaired move_x move_x_rms move_y_rms} : is_lip c lip -> radii r ->
  is_smooth c smooth ->
  is_unpaired c unpaired -> is_move_x c move_x -> is_move_x_rms c move_x_rms -> is_move_y_rms c move_y_rms ->
  rows_move (root (lip * (unpaired + move_x)) (smooth * (lip * r / (2 * lam_max) * move_x_rms + move_y_rms) ^ 2 / 4)).
Proof.
  intros Hlip Hr HM (Hpi & unit & Hunit%unit_reaches & Hleft) Hx Hx2 (gap & Hgap & Hy). apply rows_move_by_norm.
  intros L E m Hm s s'. unfold is_lip in Hlip. rewrite E in Hlip. apply largest_root; [easy|].
  unfold is_smooth in HM. rewrite E in HM.
  exact (smooth_energy s s' Hlip (measure_probability _ _) (measure_probability _ _) Hmax (gram_kernel _ m) (Hr m Hm)
           (Hunit m Hm) Hpi Hleft (distance_moved_bounds m Hm) (Hgap L E) HM Hx Hx2 Hy).
Qed.

(** * Either kind of risk as a sum of terms *)

Definition in_terms lip r square joint moved N := exists T (w : svm c -> index T -> R),
  both (fun m => solved T free lip r square joint (w m) (lambda m) (gram m) (coefficients m) (bias m))
  /\ measure_moves T free (w (first c)) (w (second c)) lam_max K1 K2 N
  /\ weight_le T (fun k => w (first c) k - w (second c) k) moved
  /\ (forall smooth, is_smooth c smooth -> 0 < smooth /\ forall k, cocoercive (cost T k) smooth)
  /\ (forall k, cost T k 0 = 0) /\ forall m, risk_under c (measure m) = total T (w m).

Lemma pointwise_in_terms {lip r N} : pointwise c -> is_lip c lip -> radii r -> rows_move N -> in_terms lip r 1 1 (tv_of c) N.
Proof.
  intros [L E] Hlip Hr HN. exists (rows (support c) (shifted L)), measure. unfold is_smooth, risk_under. rewrite E.
  split; [now apply both_rows|]. split; [now apply HN|]. split; [apply rows_weight|]. split; [|split].
  - intros smooth H. split; [apply H | intros z; exact (smooth_cocoercive L _ _ H)].
  - intros z. now apply Rminus_diag_eq.
  - intros m. apply rows_total.
Qed.

Lemma pairwise_in_terms {lip r} : pairwise c -> is_lip c lip -> radii r ->
  let moved := 2 * (2 * tv_of c - tv_of c ^ 2 / 2) in in_terms lip r 2 (3 / 2) moved (lip * r * moved / (2 * lam_max)).
Proof.
  intros [[L E] Hnone] Hlip Hr moved. exists (pairs (support c) (shifted L)), (fun m => product (measure m)).
  generalize Hlip (fitted c). unfold is_lip, is_smooth, risk_under. rewrite E. intros HL Hfit.
  pose proof (pairs_regular _ _ _ _ (measure_probability _ (first c)) HL) as HT.
  pose proof (pairs_weight _ (shifted L) _ _ (measure_probability _ (first c)) (measure_probability _ (second c))) as Hmoved.
  split; [|split; [|split; [easy | split; [|split]]]].
  - intros m Hm. split; auto using pairs_weights, measure_probability, lambda_positive, gram_kernel; [congruence|].
    now rewrite <- pairs_total.
  - intros K [-> | ->] s s'; apply measure_change; auto using gram_kernel; intros k; apply Rmult_le_pos;
      apply measure_probability.
  - intros smooth HM. split; [apply HM | intros z; exact (smooth_cocoercive L _ _ HM)].
  - intros z. now apply Rminus_diag_eq.
  - intros m. apply pairs_total.
Qed.

Context {lip r square joint moved N : R} (Hterms : in_terms lip r square joint moved N).

Notation first_terms := (N + lip * r * lambda_term lam1 lam2).

Ltac open_terms := destruct Hterms as (T & w & S & HN & Hmoved & Hsmooth & Hshifted & Erisk);
  pose proof (S _ (or_introl eq_refl)) as S1; pose proof (S _ (or_intror eq_refl)) as S2.

Lemma by_eta {eta} : is_eta c eta -> rkhs_at_most c (first_terms + lip * eta / (2 * lam2)).
Proof. open_terms. apply (rkhs_change S1 S2 HN). Qed.

Lemma by_one_kernel : is_delta c 0 -> rkhs_at_most c (first_terms + lip * 0 / (2 * lam2)).
Proof. intros [_ H]. exact (by_eta (conj (Rle_refl 0) (equal_kernels H))). Qed.

(** The supremum without an intercept, and half the spread with one. *)
Notation amplitude_at_most := (amplitude_le free (difference_of_f c)).

Lemma by_contraction {smooth delta} : is_smooth c smooth -> is_delta c delta -> r ^ 2 * (square * smooth) < 2 * lam_max ->
  amplitude_at_most (r * first_terms + lip * delta / (2 * lam_max - r ^ 2 * (square * smooth))).
Proof. intros HM Hd. open_terms. apply (contraction_change S1 S2 HN Hd (Hsmooth _ HM)). Qed.

Lemma by_smoothness {smooth delta} : is_smooth c smooth -> is_delta c delta ->
  amplitude_at_most (r * first_terms + lip * delta * (1 + gain (r ^ 2 * (square * smooth) / (2 * lam_max))) / (2 * lam_max)).
Proof. intros HM Hd. open_terms. now apply (smooth_change S1 S2 HN Hd (Hsmooth _ HM)). Qed.

Lemma by_lipschitz {delta} : is_delta c delta ->
  amplitude_at_most (r * first_terms + joint * lip * (delta + sqrt (delta ^ 2 + 2 * r ^ 2 * delta)) / (4 * lam_max)).
Proof. open_terms. apply (lipschitz_change S1 S2 HN). Qed.

Lemma by_sup_bound {B} : no_intercept c -> is_sup_bound c B ->
  risk_at_most c (lip * B + lip * moved * (r * (lip * r / (2 * lam_max)))).
Proof.
  intros Hnone. unfold is_sup_bound, risk_at_most. open_terms.
  rewrite (no_intercept_difference Hnone), !Erisk, !no_intercept_prediction by easy. now apply (risk_change S1 S2).
Qed.
End Comparison.

Lemma as_sup {c : comparison} {B} : amplitude_le (free_intercept c) (difference_of_f c) B -> no_intercept c ->
  sup_at_most c B.
Proof. intros H E. unfold sup_at_most. rewrite (no_intercept_difference E). apply amplitude_sup. now rewrite <- E. Qed.

Lemma as_spread {c : comparison} {B} : amplitude_le (free_intercept c) (difference_of_f c) B -> intercept c ->
  spread_at_most c (2 * B).
Proof. intros H E. apply amplitude_spread. now rewrite <- E. Qed.

Lemma unit_by_kappa {c kappa} : is_kappa c kappa -> is_unit c (if free_intercept c then 2 * kappa else kappa).
Proof. unfold is_unit. destruct (free_intercept c); auto using diameter_by_kappa. Qed.

Lemma same_kernel {c} : is_delta c 0 -> gram (second c) = gram (first c).
Proof.
  intros [_ H]. extensionality x. extensionality x'. generalize (H x x'). unfold kernel_difference. rewrite abs_le. lra.
Qed.
