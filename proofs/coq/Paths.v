(** From one minimizer to the other, through problems in between. All of it serves rows and pairs of rows alike. *)

From Stability Require Export OneKernel TwoKernels.

Record solved {X} (T : terms X) free lip r square joint w lam K (f : expansion X) b : Prop := {
  solved_regular : regular T lip;
  solved_rows : free = true -> forall k, coefficient_sum (probe T k) = 1;
  solved_weights : weights T w square joint;
  solved_lam : 0 < lam;
  solved_kernel : kernel K;
  solved_radius : radius free K r;
  solved_least : least free (total T w) lam K f b }.

Lemma solved_solution {X} {T : terms X} {free lip r square joint w lam K f b} : solved T free lip r square joint w lam K f b ->
  exists s : solution T free w lam K, eval K f = eval K (expanded s) /\ b = shift s.
Proof. intros S. apply (representer (lip := lip)); apply S. Qed.

(** The same measure has a minimizer for every λ and every kernel. *)
Lemma solved_elsewhere {X} {T : terms X} {free lip r square joint w lam K f b} lam' K' :
  solved T free lip r square joint w lam K f b -> 0 < lam' -> kernel K' -> inhabited (solution T free w lam' K').
Proof.
  intros S Hlam HK. destruct (solved_solution S) as [s _], S as [HT Hrows [Hw] _ _ _ _], free.
  - now apply (solution_with_intercept HT Hw Hlam HK _ _ (Hrows eq_refl) (slope_subgradient s)), s.
  - now apply (solution_exists HT).
Qed.

(** A change of the measure alone moves f by at most N, under either kernel. *)
Definition measure_moves {X} (T : terms X) free w1 w2 lam K1 K2 N := forall K, K = K1 \/ K = K2 ->
  forall (s : solution T free w1 lam K) (s' : solution T free w2 lam K), rkhs_le K (change s s') N.

Definition lambda_term lam1 lam2 := Rabs (lam1 - lam2) / (2 * lam1 * lam2).

Lemma lambda_term_through_max lam1 lam2 : 0 < lam1 -> 0 < lam2 ->
  lambda_term lam1 lam2 = lambda_term lam1 (Rmax lam1 lam2) + lambda_term (Rmax lam1 lam2) lam2.
Proof.
  intros. unfold lambda_term, Rmax. destruct (Rle_dec lam1 lam2); rewrite (Rminus_diag_eq _ _ eq_refl), Rabs_R0; lra.
Qed.

Section Risk.
Context {X : Type} (T : terms X) (lip : R) (HT : regular T lip).

Lemma total_lipschitz_in_u a c u v B : weight_le T a c -> 0 <= B -> sup_le (fun x => u x - v x) B ->
  Rabs (total T a u - total T a v) <= lip * (c * B).
Proof.
  intros Ha HB Huv. destruct HT as [_ [Hl Hcost]].
  eapply Rle_trans; [|apply Rmult_le_compat_l, (fun H => rescale _ c H Ha _ B HB Huv); [easy|]].
  - unfold total. termwise k. rewrite <- Rmult_minus_distr_l, pairing_minus.
    eapply Rle_trans; [apply product_le; [apply Rle_refl | apply Hcost] | lra].
  - intros s r Hs. termwise k. rewrite (pairing_multiple _ s r), Rabs_mult, (Rabs_pos_eq s) by easy. ring.
Qed.

Lemma risk_through_second w w' moved u u' B size : (forall k, cost T k 0 = 0) ->
  weight_le T w 1 -> weight_le T (fun k => w k - w' k) moved -> 0 <= B -> 0 <= size ->
  sup_le (fun x => u x - u' x) B -> sup_le u' size -> Rabs (total T w u - total T w' u') <= lip * B + lip * moved * size.
Proof.
  intros Hshifted Hw Hmoved HB Hsize Huu Hu'.
  assert (H0 : sup_le (fun x => u' x - 0) size) by (intros x; now rewrite Rminus_0_r).
  generalize (total_lipschitz_in_u _ _ _ _ _ Hw HB Huu) (total_lipschitz_in_u _ _ _ _ _ Hmoved Hsize H0).
  replace (total T (fun k => w k - w' k) u' - _) with (total T w u' - total T w' u'); [rewrite !abs_le; lra|].
  unfold total. termwise k. rewrite (pairing_multiple _ 0 u' (fun _ => 0)), Rmult_0_l, Hshifted; intros; ring.
Qed.
End Risk.

Section Paths.
Context {X : Type} {T : terms X} {free : bool} {lip r square joint lam1 lam2 b1 b2 N : R}.
Context {w1 w2 : index T -> R} {K1 K2 : X -> X -> R} {f1 f2 : expansion X}.
Context (S1 : solved T free lip r square joint w1 lam1 K1 f1 b1) (S2 : solved T free lip r square joint w2 lam2 K2 f2 b2).

Let lam_max := Rmax lam1 lam2.
Let e := fun x => eval K1 f1 x - eval K2 f2 x.
Let first_terms := N + lip * r * lambda_term lam1 lam2.

Ltac given := try first [assumption | apply S1 | apply S2 | apply max_positive, S1].

Section Moves.
(** The measure changes at the larger λ. *)
Context (HN : measure_moves T free w1 w2 lam_max K1 K2 N).

(** Raise λ to the larger of the two, change the kernel there, and then go on to the second problem. *)
Lemma through_kernel : exists (t1 : solution T free w1 lam_max K1) (t2 : solution T free w1 lam_max K2),
  amplitude_le free (fun x => e x - change t1 t2 x) (r * first_terms).
Proof.
  destruct (solved_solution S1) as (s1 & E1 & _), (solved_solution S2) as (s2 & E2 & _).
  destruct (solved_elsewhere lam_max K1 S1) as [t1]; given. destruct (solved_elsewhere lam_max K2 S1) as [t2]; given.
  destruct (solved_elsewhere lam_max K2 S2) as [t3]; given. exists t1, t2. intros q Hq Hm.
  assert (A : amplitude_le free (change s1 t1) (r * (lip * r * lambda_term lam1 lam_max)))
    by (apply (rkhs_le_amplitude (K := K1)), lambda_change; given).
  assert (B : amplitude_le free (change t2 t3) (r * N)) by (apply (rkhs_le_amplitude (K := K2)), HN; given; auto).
  assert (C : amplitude_le free (change t3 s2) (r * (lip * r * lambda_term lam_max lam2)))
    by (apply (rkhs_le_amplitude (K := K2)), lambda_change; given).
  generalize (A q Hq Hm) (B q Hq Hm) (C q Hq Hm). unfold first_terms, e, change.
  rewrite (lambda_term_through_max lam1 lam2), E1, E2, !pairing_minus, !abs_le by given. fold lam_max. lra.
Qed.

Lemma amplitude_change c :
  (forall (t1 : solution T free w1 lam_max K1) (t2 : solution T free w1 lam_max K2), amplitude_le free (change t1 t2) c) ->
  amplitude_le free e (r * first_terms + c).
Proof.
  intros H q Hq Hm. destruct through_kernel as (t1 & t2 & Hx). generalize (H t1 t2 q Hq Hm) (Hx q Hq Hm).
  rewrite (pairing_minus q e), !abs_le. lra.
Qed.

Section Delta.
Context {delta : R} (Hdelta : 0 <= delta /\ forall x x', Rabs (K1 x x' - K2 x x') <= delta).

Lemma lipschitz_change :
  amplitude_le free e (r * first_terms + joint * lip * (delta + sqrt (delta ^ 2 + 2 * r ^ 2 * delta)) / (4 * lam_max)).
Proof. destruct Hdelta. apply amplitude_change. intros. apply (kernel_lipschitz (square := square)); given. Qed.

Context {smooth : R} (Hsmooth : 0 < smooth /\ forall k, cocoercive (cost T k) smooth).

Lemma smooth_change rho : rho = r ^ 2 * (square * smooth) / (2 * lam_max) ->
  amplitude_le free e (r * first_terms + lip * delta * (1 + gain rho) / (2 * lam_max)).
Proof.
  destruct Hdelta, Hsmooth. intros. apply amplitude_change. intros.
  apply (kernel_smooth (r := r) (square := square) (joint := joint)) with (smooth := smooth); given.
Qed.

Lemma contraction_change : r ^ 2 * (square * smooth) < 2 * lam_max ->
  amplitude_le free e (r * first_terms + lip * delta / (2 * lam_max - r ^ 2 * (square * smooth))).
Proof.
  destruct Hdelta, Hsmooth. intros. apply amplitude_change. intros. apply (kernel_contraction (joint := joint)); given.
Qed.
End Delta.

(** The norm is that of the first space, so the kernel changes last. *)
Lemma rkhs_change {eta} : 0 <= eta /\ (forall x, rkhs_le K1 (fun x' => K1 x x' - K2 x x') eta) ->
  rkhs_le K1 e (first_terms + lip * eta / (2 * lam2)).
Proof.
  intros []. destruct (solved_solution S1) as (s1 & E1 & _), (solved_solution S2) as (s2 & E2 & _).
  destruct (solved_elsewhere lam_max K1 S1) as [t1]; given. destruct (solved_elsewhere lam_max K1 S2) as [t2]; given.
  destruct (solved_elsewhere lam2 K1 S2) as [t3]; given. unfold e. rewrite E1, E2.
  replace first_terms with (lip * r * lambda_term lam1 lam_max + N + lip * r * lambda_term lam_max lam2)
    by (unfold first_terms; rewrite (lambda_term_through_max lam1 lam2) by given; fold lam_max; ring).
  apply (rkhs_le_triangle K1 _ (eval K1 (expanded t3))); [|apply (kernel_rkhs (square := square) (joint := joint)); given].
  apply (rkhs_le_triangle K1 _ (eval K1 (expanded t2))); [|apply lambda_change; given].
  apply (rkhs_le_triangle K1 _ (eval K1 (expanded t1))); [apply lambda_change; given | apply HN; auto].
Qed.
End Moves.

Lemma risk_change {moved B} : free = false -> weight_le T (fun k => w1 k - w2 k) moved -> (forall k, cost T k 0 = 0) ->
  0 <= B /\ sup_le e B ->
  Rabs (total T w1 (eval K1 f1) - total T w2 (eval K2 f2)) <= lip * B + lip * moved * (r * (lip * r / (2 * lam_max))).
Proof.
  intros Hnone Hmoved Hshifted [HB He].
  assert (Hsize : forall w lam K f b, solved T free lip r square joint w lam K f b ->
                    0 <= r * (lip * r / (2 * lam)) /\ sup_le (eval K f) (r * (lip * r / (2 * lam)))).
  { intros w lam K f b S. destruct (solved_solution S) as (s & -> & _).
    assert (H : rkhs_le K (eval K (expanded s)) (lip * r / (2 * lam))) by (apply rkhs_le_norm, size; apply S).
    split; [apply Rmult_le_pos, H; left; apply S|]. apply amplitude_sup. rewrite <- Hnone.
    apply (rkhs_le_amplitude (K := K)), H. apply S. }
  destruct (Hsize _ _ _ _ _ S1), (Hsize _ _ _ _ _ S2). unfold lam_max. destruct (Rle_dec lam1 lam2).
  - rewrite Rmax_right by lra. apply risk_through_second; given.
  - rewrite Rmax_left, Rabs_minus_sym by lra. apply risk_through_second; given; [now apply weight_swap|].
    intros x. rewrite Rabs_minus_sym. apply He.
Qed.
End Paths.

(** With (1 − 1/n)·P2 in place of P2, the second problem has the λ of the first, and only the mass 1/n is missing. *)
Lemma dominated {X Y} {Z : list (X * Y)} {L lip r P1 P2 lam1 lam2 K f1 f2 b1 b2 n} : probability Z P1 -> probability Z P2 ->
  solved (rows Z L) false lip r 1 1 P1 lam1 K f1 b1 -> solved (rows Z L) false lip r 1 1 P2 lam2 K f2 b2 ->
  0 < n -> (n - 1) * lam2 = n * lam1 -> (forall z, (1 - 1 / n) * P2 z <= P1 z) ->
  rkhs_le K (fun x => eval K f1 x - eval K f2 x) (lip * r * (1 / n) / (2 * lam1)).
Proof.
  intros HP1 HP2 S1 S2 Hn Elam Hbelow. assert (0 < lam1 /\ 0 < lam2) by (split; [apply S1 | apply S2]).
  destruct (solved_solution S1) as (s1 & -> & _), (solved_solution S2) as (s2 & -> & _).
  assert (Eshare : 1 - 1 / n = lam1 / lam2) by (field_simplify_eq; lra). set (w := fun z => (1 - 1 / n) * P2 z).
  assert (E : eval K (expanded s2) = eval K (represented (rows Z L) w lam1 (slope s2))).
  { extensionality x. unfold expanded, represented, w. rewrite Eshare, !eval_scale. unfold eval.
    rewrite !pairing_gradient. termwise z. field. lra. }
  pose proof (slope_subgradient s2) as H2. fold (expanded s2) in H2. unfold predictor in H2. rewrite E in *.
  assert (Hb : balanced false (gradient (rows Z L) w (slope s2))) by easy.
  apply (fun HT HK Hr => measure_change HT HK Hr s1 (Build_solution _ _ _ _ _ _ _ _ (shift_allowed s2) Hb H2)); try apply S1;
    try easy.
  - intros z. unfold w. rewrite Eshare. apply Rmult_le_pos, HP2. apply div_nonneg; lra.
  - replace (1 / n) with (sum Z (fun z => Rabs (P1 z - w z))); [apply rows_weight|].
    erewrite sum_ext by (intros z _; apply Rabs_pos_eq; generalize (Hbelow z); unfold w; lra).
    unfold w. rewrite sum_minus, sum_scale, (mass_one _ _ HP1), (mass_one _ _ HP2). ring.
Qed.

Lemma equal_kernels {X} {K1 K2 : X -> X -> R} : (forall x x', Rabs (K1 x x' - K2 x x') <= 0) ->
  forall x, rkhs_le K1 (fun x' => K1 x x' - K2 x x') 0.
Proof.
  intros H x. split; [lra|]. intros g. rewrite (pairing_multiple g 0 (K1 x)); [lra|].
  intros x'. generalize (H x x'). rewrite abs_le. lra.
Qed.
