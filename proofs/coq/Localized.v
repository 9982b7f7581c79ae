(** From a bound in each region to one on two localized SVMs. *)

From Stability Require Export Vocabulary Lp.

Lemma mass_of_nonneg {s} P region : probability (support s) P -> 0 <= mass_of P region.
Proof. intros HP. apply sum_nonneg. intros z _. destruct (region _); [apply HP | lra]. Qed.

Lemma one_weight (l : list nat) w : (forall a, w a = 0 \/ w a = 1) -> sum l w = 1 ->
  exists a, In a l /\ w a = 1 /\ forall F, sum l (fun b => w b * F b) = F a.
Proof.
  intros Hw. induction l as [|b l IH]; simpl; intros H; [lra|]. destruct (Hw b) as [E | E].
  - destruct IH as (a & ? & ? & HF); [lra|]. exists a. repeat split; auto. intros F. rewrite HF, E. ring.
  - exists b. repeat split; auto. intros F. rewrite (sum_ext l _ (fun _ => 0)), sum_zero, E; [ring|]. intros a Ha.
    apply (term_le_sum l w) in Ha; [|intros d; destruct (Hw d); lra]. destruct (Hw a) as [-> | ?]; lra.
Qed.

Lemma own_region {s} (m : localized_svm s) x : (forall a x, weight m a x = 0 \/ weight m a x = 1) ->
  exists a, In a (regions m) /\ inside m a x = true /\ localized_prediction m x = prediction (local m a) x.
Proof.
  intros Hw. destruct (one_weight _ _ (fun a => Hw a x) (weights_add_up s m x)) as (a & Ha & E & HF).
  exists a. repeat split; [easy | | apply HF]. destruct (inside m a x) eqn:H; [easy|]. apply weight_outside in H. lra.
Qed.

Section Regions.
Context (c : regional) (term : nat * nat -> R).

Notation p := (exponent c).
Notation P := (whole (one c)).
Let HP := whole_probability _ (one c).
Let Hp := exponent_at_least_1 c.

Lemma weighted_difference x : same_regions c ->
  regional_difference c x = sum (regions (one c)) (fun a => weight (one c) a x * difference (piece_of c (a, a)) x).
Proof.
  intros (Er & _ & Ew & _). unfold regional_difference, localized_prediction. rewrite Er, Ew. termwise a.
  unfold difference. simpl. ring.
Qed.

Lemma regions_sup : same_regions c -> (forall k, In k (pieces c) -> sup_at_most (piece_of c k) (term k)) ->
  regional_sup_at_most c (fold_right Rmax 0 (map term (pieces c))).
Proof.
  intros Hsame H x. rewrite weighted_difference by easy.
  rewrite <- Rmult_1_r, <- (weights_add_up _ (one c) x). termwise a. rewrite (Rmult_comm (fold_right _ _ _)).
  assert (Hin : In (a, a) (pieces c)) by (destruct Hsame as (_ & _ & _ & ->); now apply (in_map (fun a => (a, a)))).
  apply product_le; [rewrite Rabs_pos_eq by apply weight_nonneg; lra|]. eapply Rle_trans; [now apply H|].
  clear - Hin. induction (pieces c) as [|k l IH]; [easy|]. simpl.
  destruct Hin as [-> | Hin]; [apply Rmax_l | eapply Rle_trans; [now apply IH | apply Rmax_r]].
Qed.

Lemma regions_lp : same_regions c ->
  (forall k, In k (pieces c) -> exists bound, lp_at_most (piece_of c k) bound
                                              /\ term k = power (piece_mass (piece_of c k)) (/ p) * bound) ->
  regional_lp_at_most c (sum (pieces c) term).
Proof.
  intros Hsame H. unfold regional_lp_at_most.
  rewrite (functional_extensionality _ _ (fun z => weighted_difference (fst z) Hsame)).
  destruct Hsame as (_ & Ei & _ & Ep). rewrite Ep in *. rewrite sum_map. apply (minkowski_sum p Hp _ _ HP). intros a Ha.
  destruct (H (a, a) (in_map (fun a => (a, a)) _ _ Ha)) as (bound & Hlocal & ->).
  replace (piece_mass _) with (mass_of P (inside (one c) a))
    by (simpl; rewrite Ei; f_equal; extensionality x; now destruct (inside _ _ _)).
  pose proof (mass_of_nonneg P (inside (one c) a) HP) as Hmass.
  assert (Hb : 0 <= bound) by (eapply Rle_trans; [apply power_nonneg | apply Hlocal]).
  apply lp_norm_le in Hlocal; [|easy | apply measure_probability | easy].
  apply lp_norm_le; [easy | apply HP | auto using Rmult_le_pos, power_nonneg |].
  rewrite power_mult, power_inverse by (auto using power_nonneg; field; lra).
  eapply Rle_trans; [|apply Rmult_le_compat_l, Hlocal; easy]. termwise z.
  change (measure _ z) with (measure (local (one c) a) z). rewrite <- Rmult_assoc, (conditioned _ (one c) a z Ha).
  destruct (inside (one c) a (fst z)) eqn:E.
  - apply Rmult_le_compat_l, power_le; [apply HP | simpl; lra |]. split; [apply Rabs_pos|].
    rewrite <- Rmult_1_l. apply product_le, Rle_refl. rewrite Rabs_pos_eq by apply weight_nonneg.
    rewrite <- (weights_add_up _ (one c) (fst z)).
    apply (term_le_sum _ (fun a => weight (one c) a (fst z))); auto using weight_nonneg.
  - rewrite (weight_outside _ _ _ _ E), !Rmult_0_l, Rabs_R0, power_0. lra.
Qed.

Lemma regions_moved : partitions c ->
  (forall k, In k (pieces c) -> exists bound, is_sup_bound (piece_of c k) bound
                                              /\ term k = power (piece_mass (piece_of c k)) (/ p) * bound) ->
  regional_lp_at_most c (power (sum (pieces c) (fun k => power (term k) p)) (/ p)).
Proof.
  intros (Hone & Htwo & Hpieces) H. pose proof (mass_nonneg _ _ HP) as Hpos.
  apply power_le; [apply Rinv_0_lt_compat; lra|]. split; [apply sum_nonneg; auto using Rmult_le_pos, power_nonneg|].
  set (within := fun k z => if andb (inside (one c) (fst k) (fst z)) (inside (two c) (snd k) (fst z)) then P z else 0).
  assert (Hwithin : forall k z, 0 <= within k z) by (intros; unfold within; destruct (andb _ _); [easy | lra]).
  apply Rle_trans with
    (sum (support c) (fun z => sum (pieces c) (fun k => within k z * power (Rabs (difference (piece_of c k) (fst z))) p))).
  - apply sum_le. intros z Hz. destruct (Hpos z) as [Hheavy | E].
    2: rewrite <- E, Rmult_0_l; apply sum_nonneg; auto using Rmult_le_pos, power_nonneg.
    destruct (own_region _ (fst z) Hone) as (a & Ha & Ia & Ea), (own_region _ (fst z) Htwo) as (b & Hb & Ib & Eb).
    assert (E : within (a, b) z = P z) by (unfold within; simpl; now rewrite Ia, Ib).
    eapply Rle_trans; [|apply (term_le_sum _ _ (a, b)); [auto using Rmult_le_pos, power_nonneg|]].
    + cbv beta. unfold regional_difference. rewrite E, Ea, Eb. apply Rle_refl.
    + apply Hpieces; try easy. eapply Rlt_le_trans; [|apply (term_le_sum _ (within (a, b)) z (Hwithin _) Hz)]. lra.
  - rewrite sum_swap. apply sum_le. intros k Hk. destruct (H k Hk) as (bound & [Hb Hsup] & ->).
    rewrite power_mult, power_inverse by (auto using power_nonneg; try (field; lra); now apply mass_of_nonneg).
    change (piece_mass _) with (sum (support c) (within k)). rewrite <- sum_scale_r. termwise z.
    apply Rmult_le_compat_l, power_le; [easy | lra | split; [apply Rabs_pos | apply Hsup]].
Qed.
End Regions.
