(** The norm of L_p, for every real p ≥ 1: the inequalities of Jensen and Minkowski, and the change of kernel. *)

From Stability Require Export Paths.

Lemma power_nonneg t p : 0 <= power t p.
Proof. unfold power. destruct (Rlt_dec 0 t); [left; apply exp_pos | lra]. Qed.

Lemma power_positive t p : 0 < t -> power t p = Rpower t p /\ 0 < Rpower t p.
Proof. intros. unfold power. destruct (Rlt_dec 0 t); [split; [easy | apply exp_pos] | lra]. Qed.

Lemma power_0 p : power 0 p = 0.
Proof. unfold power. destruct (Rlt_dec 0 0); lra. Qed.

Lemma power_1 p : power 1 p = 1.
Proof. rewrite (proj1 (power_positive 1 p Rlt_0_1)). unfold Rpower. now rewrite ln_1, Rmult_0_r, exp_0. Qed.

Lemma power_le s t p : 0 < p -> 0 <= s <= t -> power s p <= power t p.
Proof.
  intros Hp [[Hs | <-] Hst]; [|rewrite power_0; apply power_nonneg].
  rewrite (proj1 (power_positive s p Hs)), (proj1 (power_positive t p ltac:(lra))). apply Rle_Rpower_l; lra.
Qed.

Lemma power_inverse t p q : 0 <= t -> p * q = 1 -> power (power t p) q = t.
Proof.
  intros [Ht | <-] E; [|now rewrite !power_0]. destruct (power_positive t p Ht) as [-> H].
  now rewrite (proj1 (power_positive _ q H)), Rpower_mult, E, Rpower_1.
Qed.

Lemma power_mult s t p : 0 <= s -> 0 <= t -> power (s * t) p = power s p * power t p.
Proof.
  intros [Hs | <-] [Ht | <-]; try (rewrite ?Rmult_0_r, ?Rmult_0_l, power_0; ring).
  rewrite (proj1 (power_positive s p Hs)), (proj1 (power_positive t p Ht)), Rpower_mult_distr by easy.
  apply power_positive. nra.
Qed.

Section Lp.
Context (p : R) (Hp : 1 <= p).

Lemma bernoulli t : 0 <= t -> 1 + p * (t - 1) <= power t p.
Proof.
  intros [Ht | <-]; [|rewrite power_0; lra]. rewrite (proj1 (power_positive t p Ht)). unfold Rpower.
  replace (p * ln t) with (ln t + (p - 1) * ln t) by ring. rewrite exp_plus, exp_ln by easy.
  generalize (exp_ineq1_le ((p - 1) * ln t)) (exp_ineq1_le (- ln t)). rewrite exp_Ropp, exp_ln by easy.
  intros H H'. apply (Rmult_le_compat_l t) in H, H'; try lra. rewrite Rinv_r in H' by lra.
  apply (Rmult_le_compat_l (p - 1)) in H'; lra.
Qed.

Lemma power_tangent a : 0 <= a -> exists h, forall t, 0 <= t -> power a p + h * (t - a) <= power t p.
Proof.
  intros [Ha | <-]; [|exists 0; intros t _; rewrite power_0; generalize (power_nonneg t p); lra].
  exists (power a p * p / a). intros t Ht. replace t with (a * (t / a)) at 2 by (field; lra).
  pose proof (div_nonneg t a Ht Ha) as Hq. rewrite power_mult by lra.
  eapply Rle_trans; [|apply Rmult_le_compat_l, bernoulli, Hq; apply power_nonneg]. right. field. lra.
Qed.

Lemma lp_norm_le {A} (Z : list A) P u c : (forall z, 0 <= P z) -> 0 <= c ->
  lp_norm Z P p u <= c <-> sum Z (fun z => P z * power (Rabs (u z)) p) <= power c p.
Proof.
  intros HP Hc. unfold lp_norm. set (s := sum Z _).
  assert (Hs : 0 <= s) by (apply sum_nonneg; auto using Rmult_le_pos, power_nonneg). split; intros H.
  - rewrite <- (power_inverse s (/ p) p Hs) by (field; lra). apply power_le; auto using power_nonneg. lra.
  - rewrite <- (power_inverse c p (/ p) Hc) by (field; lra). apply power_le; [apply Rinv_0_lt_compat|]; lra.
Qed.

Context {A : Type} (Z : list A) (P : A -> R) (HP : probability Z P).

Lemma jensen m : (forall z, 0 <= m z) -> power (sum Z (fun z => P z * m z)) p <= sum Z (fun z => P z * power (m z) p).
Proof.
  intros Hm. destruct HP as [_ Hpos H1]. set (a := sum Z (fun z => P z * m z)).
  destruct (power_tangent a) as [h Hh]; [apply sum_nonneg; auto using Rmult_le_pos|].
  replace (power a p) with ((power a p - h * a) * sum Z P + h * sum Z (fun z => P z * m z)) by (rewrite H1; fold a; ring).
  clearbody a. termwise z. pose proof (Rmult_le_compat_l _ _ _ (Hpos z) (Hh _ (Hm z))). lra.
Qed.

Lemma lp_norm_scale u r c d : 0 <= c -> (forall z, Rabs (r z) <= c * Rabs (u z)) ->
  lp_norm Z P p u <= d -> lp_norm Z P p r <= c * d.
Proof.
  intros Hc Hr Hu. assert (Hd : 0 <= d) by (eapply Rle_trans; [apply power_nonneg | apply Hu]). destruct HP as [_ Hpos _].
  rewrite lp_norm_le in * by auto using Rmult_le_pos. rewrite power_mult by easy.
  eapply Rle_trans; [|apply Rmult_le_compat_l, Hu; apply power_nonneg]. termwise z.
  generalize (Rmult_le_compat_l _ _ _ (Hpos z) (power_le _ _ p ltac:(lra) (conj (Rabs_pos _) (Hr z)))).
  rewrite power_mult by auto using Rabs_pos. lra.
Qed.

Lemma lp_norm_constant a : 0 <= a -> lp_norm Z P p (fun _ => a) <= a.
Proof. intros Ha. apply lp_norm_le; [apply HP | easy|]. apply mean_le; [easy|]. rewrite Rabs_pos_eq; intros; lra. Qed.

(** (u + v)/(a + b) is a weighted mean of u/a and v/b, and the unit ball is convex. *)
Lemma minkowski u v r a b : (forall z, Rabs (r z) <= Rabs (u z) + Rabs (v z)) ->
  lp_norm Z P p u <= a -> lp_norm Z P p v <= b -> lp_norm Z P p r <= a + b.
Proof.
  intros Hr Hu Hv. apply (le_in_the_limit _ _ 2). intros t [Ht _]. pose proof (mass_nonneg _ _ HP) as Hpos.
  assert (Hunit : forall u a, lp_norm Z P p u <= a -> 0 <= a /\ sum Z (fun z => P z * power (Rabs (u z) / (a + t)) p) <= 1).
  { intros u' a' H. assert (0 <= a') by (eapply Rle_trans; [apply power_nonneg | apply H]). split; [easy|].
    assert (Hq : forall z, Rabs (Rabs (u' z) / (a' + t)) = Rabs (u' z) / (a' + t))
      by (intros; apply Rabs_pos_eq, div_nonneg; [apply Rabs_pos | lra]).
    erewrite sum_ext by (intros; now rewrite <- Hq). rewrite <- (power_1 p). apply lp_norm_le; [easy | lra|].
    rewrite <- (Rinv_l (a' + t)) by lra.
    apply (lp_norm_scale u'); [left; apply Rinv_0_lt_compat | intros; rewrite Hq |]; lra. }
  apply Hunit in Hu as [Ha Hu], Hv as [Hb Hv]. set (c := a + b + 2 * t). set (share := (a + t) / c).
  assert (Hshare : 0 <= share /\ 0 <= 1 - share).
  { replace (1 - share) with ((b + t) / c) by (unfold share, c; field; lra). split; apply div_nonneg; unfold c; lra. }
  set (mix := fun z => share * (Rabs (u z) / (a + t)) + (1 - share) * (Rabs (v z) / (b + t))).
  assert (Hq : forall z, 0 <= Rabs (u z) / (a + t) /\ 0 <= Rabs (v z) / (b + t))
    by (split; apply div_nonneg; try apply Rabs_pos; lra).
  assert (Hmix : forall z, 0 <= mix z) by (intros z; apply Rplus_le_le_0_compat; now apply Rmult_le_pos, Hq).
  rewrite <- (Rmult_1_r c). apply (lp_norm_scale mix); [unfold c; lra | |].
  - intros z. rewrite (Rabs_pos_eq _ (Hmix z)). eapply Rle_trans; [apply Hr|]. right. unfold mix, share, c. field. lra.
  - apply lp_norm_le; [easy | lra|]. rewrite power_1.
    apply (Rmult_le_compat_l share) in Hu; [|easy]. apply (Rmult_le_compat_l (1 - share)) in Hv; [|easy].
    eapply Rle_trans; [|eapply Rle_trans; [apply (Rplus_le_compat _ _ _ _ Hu Hv) | lra]]. termwise z.
    rewrite (Rabs_pos_eq _ (Hmix z)). destruct (power_tangent _ (Hmix z)) as [h Hh].
    generalize (Rmult_le_compat_l _ _ _ (Hpos z) (Rplus_le_compat _ _ _ _
      (Rmult_le_compat_l _ _ _ (proj1 Hshare) (Hh _ (proj1 (Hq z))))
        (Rmult_le_compat_l _ _ _ (proj2 Hshare) (Hh _ (proj2 (Hq z)))))).
    generalize (power (mix z) p). unfold mix. intros. lra.
Qed.

Lemma minkowski_sum {B} (l : list B) u c : (forall b, In b l -> lp_norm Z P p (fun z => u z b) <= c b) ->
  lp_norm Z P p (fun z => sum l (u z)) <= sum l c.
Proof.
  induction l as [|b l IH]; simpl; intros H; [apply lp_norm_constant; lra|].
  eapply minkowski; [intros; apply Rabs_triang | apply H | apply IH]; auto.
Qed.
End Lp.

Section Change.
Context {X Y : Type} {Z : list (X * Y)} {L : Y -> R -> R} {P1 P2 : X * Y -> R} {K1 K2 : X -> X -> R} {f1 f2 : expansion X}.
Context {lip kappa lam1 lam2 b1 b2 p delta_p N : R} (HP : probability Z P1).
Context (S1 : solved (rows Z L) false lip kappa 1 1 P1 lam1 K1 f1 b1)
  (S2 : solved (rows Z L) false lip kappa 1 1 P2 lam2 K2 f2 b2).

Let Delta := fun x x' => K1 x x' - K2 x x'.

Lemma rows_gradient u h r v : slopes (rows Z L) u h -> (forall x, Rabs (r x) <= v x) ->
  Rabs (pairing (gradient (rows Z L) P1 h) r) <= lip * sum Z (fun z => P1 z * v (fst z)).
Proof.
  intros Hh Hr. rewrite pairing_gradient. simpl. termwise z. rewrite pairing_point.
  assert (Hz : Rabs (h z) <= lip) by (eapply slope_le; [|now apply Hh]; apply (solved_regular _ _ _ _ _ _ _ _ _ _ _ S1)).
  eapply Rle_trans; [apply (product_le _ _ _ _ (product_le (P1 z) _ _ _ (Rle_refl _) Hz) (Hr _))|].
  rewrite Rabs_pos_eq by apply HP. lra.
Qed.

Lemma lp_change : measure_moves (rows Z L) false P1 P2 (Rmax lam1 lam2) K1 K2 N -> 1 <= p ->
  lp_norm (list_prod Z Z) (product P1) p (fun k => Delta (fst (fst k)) (fst (snd k))) <= delta_p ->
  lp_norm Z P1 p (fun z => eval K1 f1 (fst z) - eval K2 f2 (fst z))
  <= kappa * (N + lip * kappa * lambda_term lam1 lam2) + lip * (delta_p + kappa * sqrt delta_p) / (2 * Rmax lam1 lam2).
Proof.
  intros HN Hp Hdelta. pose proof (mass_nonneg Z P1 HP) as Hpos.
  assert (Hd : 0 <= delta_p) by (eapply Rle_trans; [apply power_nonneg | apply Hdelta]).
  apply lp_norm_le in Hdelta; [|easy | intros; now apply Rmult_le_pos | easy].
  set (m := fun x => sum Z (fun z => P1 z * Rabs (Delta x (fst z)))).
  assert (Hm : forall x, 0 <= m x) by (intros; apply sum_nonneg; auto using Rmult_le_pos, Rabs_pos).
  assert (Hpower : sum Z (fun z => P1 z * power (m (fst z)) p) <= power delta_p p).
  { eapply Rle_trans; [|apply Hdelta]. rewrite sum_pairs. apply sum_le. intros z _.
    eapply Rle_trans; [apply Rmult_le_compat_l, jensen; auto using Rabs_pos|]. termwise z'. unfold product. simpl. lra. }
  assert (Hmean : sum Z (fun z => P1 z * m (fst z)) <= delta_p).
  { rewrite <- (power_inverse (sum _ _) p (/ p)), <- (power_inverse delta_p p (/ p)); try (field; lra); try easy.
    - apply power_le; [apply Rinv_0_lt_compat; lra|]. split; [apply power_nonneg|].
      eapply Rle_trans; [now apply jensen | easy].
    - apply sum_nonneg; auto using Rmult_le_pos. }
  assert (Hl : 0 <= lip) by apply S1. assert (Hk : 0 < kappa) by apply S1.
  assert (0 < lam1 /\ 0 < lam2) as [Hlam1 Hlam2] by (split; [apply S1 | apply S2]).
  pose proof (max_positive lam1 lam2 Hlam1) as Hmax. set (c := lip * sqrt delta_p).
  assert (Hc : 0 <= c) by (apply Rmult_le_pos; auto using sqrt_pos).
  assert (Hvalue : forall u h x, slopes (rows Z L) u h -> Rabs (eval Delta (gradient (rows Z L) P1 h) x) <= lip * m x).
  { intros u h x Hh. apply (rows_gradient u h _ (fun x' => Rabs (Delta x x')) Hh). intros. lra. }
  assert (Hdot : forall u h, slopes (rows Z L) u h ->
                   Rabs (dot Delta (gradient (rows Z L) P1 h) (gradient (rows Z L) P1 h)) <= c * c).
  { intros u h Hh. eapply Rle_trans; [apply (rows_gradient u h _ _ Hh (fun x => Hvalue u h x Hh))|].
    replace (c * c) with (lip * (lip * (sqrt delta_p * sqrt delta_p))) by (unfold c; ring). rewrite sqrt_sqrt by easy.
    apply Rmult_le_compat_l; [easy|]. eapply Rle_trans; [|apply Rmult_le_compat_l, Hmean; easy]. termwise z. lra. }
  destruct (through_kernel S1 S2 HN) as (t1 & t2 & Hx%amplitude_sup).
  set (first := kappa * (N + _)) in *. set (lam := Rmax lam1 lam2) in *.
  replace (first + _) with (first + kappa * c / (2 * lam) + lip / (2 * lam) * delta_p) by (unfold c; field; lra).
  assert (Hslope : 0 <= lip / (2 * lam)) by (apply div_nonneg; lra).
  apply (minkowski p Hp Z P1 HP (fun _ => first + kappa * c / (2 * lam)) (fun z => lip / (2 * lam) * m (fst z))).
  - intros z. eapply Rle_trans; [|apply Rplus_le_compat; apply Rle_abs].
    enough (Rabs (change t1 t2 (fst z)) <= (kappa * c + lip * m (fst z)) / (2 * lam))
      by (generalize (Hx (fst z)); rewrite !abs_le in *; lra).
    pose proof (slope_subgradient t1). pose proof (slope_subgradient t2).
    apply (kernel_on_average (square := 1) (joint := 1)); try first [apply S1 | apply S2]; eauto.
  - apply lp_norm_constant, Rplus_le_le_0_compat; try easy; [|apply div_nonneg; [apply Rmult_le_pos|]; lra].
    destruct (some_row HP) as [[x _] _]. eapply Rle_trans; [apply Rabs_pos | apply (Hx x)].
  - apply (lp_norm_scale p Hp Z P1 HP (fun z => m (fst z))); [easy | intros; rewrite Rabs_mult, Rabs_pos_eq; lra|].
    apply lp_norm_le; try easy. erewrite sum_ext; [apply Hpower|]. intros z _. cbv beta. now rewrite Rabs_pos_eq.
Qed.
End Change.
