(** Written by `verify proofs` from the facts that the program uses. Vocabulary.v defines the words. *)

From Stability Require Export Vocabulary.

Definition total_contraction := Claim sup_at_most (fun c bound =>
  no_intercept c /\ pointwise c /\
  exists delta kappa lam1 lam2 lam_max lip smooth tv,
  is_delta c delta /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_smooth c smooth /\ is_tv c tv /\
  2*lam_max > kappa^2*smooth /\
  bound = lip*kappa^2*tv/(2*lam_max) + lip*kappa^2*Rabs(lam1 - lam2)/(2*lam1*lam2) + lip*delta/(2*lam_max - kappa^2*smooth)).

Definition total_smooth := Claim sup_at_most (fun c bound =>
  no_intercept c /\ pointwise c /\
  exists delta kappa lam1 lam2 lam_max lip smooth tv,
  is_delta c delta /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_smooth c smooth /\ is_tv c tv /\
  bound = lip*kappa^2*tv/(2*lam_max) + lip*kappa^2*Rabs(lam1 - lam2)/(2*lam1*lam2) + lip*delta*(1 + sqrt(Rmax(1)(kappa^2*smooth/(2*lam_max)))*Rmin(1)(kappa^2*smooth/(2*lam_max))/(1 + Rmin(1)(kappa^2*smooth/(2*lam_max))))/(2*lam_max)).

Definition total_lipschitz := Claim sup_at_most (fun c bound =>
  no_intercept c /\ pointwise c /\
  exists delta kappa lam1 lam2 lam_max lip tv,
  is_delta c delta /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_tv c tv /\
  bound = lip*kappa^2*tv/(2*lam_max) + lip*kappa^2*Rabs(lam1 - lam2)/(2*lam1*lam2) + lip*(delta + sqrt(delta^2 + 2*kappa^2*delta))/(4*lam_max)).

Definition total_lp := Claim lp_at_most (fun c bound =>
  no_intercept c /\ pointwise c /\
  exists delta_p kappa lam1 lam2 lam_max lip tv,
  is_delta_p c delta_p /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_tv c tv /\
  bound = lip*kappa^2*tv/(2*lam_max) + lip*kappa^2*Rabs(lam1 - lam2)/(2*lam1*lam2) + lip*(delta_p + kappa*sqrt(delta_p))/(2*lam_max)).

Definition regularization := Claim rkhs_at_most (fun c bound =>
  pointwise c /\
  exists delta kappa lam1 lam2 lip tv,
  is_delta c delta /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lip c lip /\ is_tv c tv /\
  tv = 0 /\
  delta = 0 /\
  bound = lip*kappa*Rabs(lam1 - lam2)/(2*lam1*lam2)).

Definition rkhs := Claim rkhs_at_most (fun c bound =>
  no_intercept c /\ pointwise c /\
  exists eta kappa lam1 lam2 lam_max lip tv,
  is_eta c eta /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_tv c tv /\
  bound = lip*kappa*tv/(2*lam_max) + lip*kappa*Rabs(lam1 - lam2)/(2*lam1*lam2) + lip*eta/(2*lam2)).

Definition risk := Claim risk_at_most (fun c bound =>
  no_intercept c /\ pointwise c /\
  exists kappa lam_max lip sup_bound tv,
  is_kappa c kappa /\ is_lam_max c lam_max /\ is_lip c lip /\ is_sup_bound c sup_bound /\ is_tv c tv /\
  bound = lip*sup_bound + lip^2*kappa^2*tv/(2*lam_max)).

Definition pairwise_total_contraction := Claim sup_at_most (fun c bound =>
  pairwise c /\
  exists delta kappa lam1 lam2 lam_max lip smooth tv,
  is_delta c delta /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_smooth c smooth /\ is_tv c tv /\
  lam_max > kappa^2*smooth /\
  bound = lip*kappa^2*(2*tv - tv^2/2)/lam_max + lip*kappa^2*Rabs(lam1 - lam2)/(2*lam1*lam2) + lip*delta/(2*lam_max - 2*kappa^2*smooth)).

Definition pairwise_total_smooth := Claim sup_at_most (fun c bound =>
  pairwise c /\
  exists delta kappa lam1 lam2 lam_max lip smooth tv,
  is_delta c delta /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_smooth c smooth /\ is_tv c tv /\
  bound = lip*kappa^2*(2*tv - tv^2/2)/lam_max + lip*kappa^2*Rabs(lam1 - lam2)/(2*lam1*lam2) + lip*delta*(1 + sqrt(Rmax(1)(kappa^2*smooth/lam_max))*Rmin(1)(kappa^2*smooth/lam_max)/(1 + Rmin(1)(kappa^2*smooth/lam_max)))/(2*lam_max)).

Definition pairwise_total_lipschitz := Claim sup_at_most (fun c bound =>
  pairwise c /\
  exists delta kappa lam1 lam2 lam_max lip tv,
  is_delta c delta /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_tv c tv /\
  bound = lip*kappa^2*(2*tv - tv^2/2)/lam_max + lip*kappa^2*Rabs(lam1 - lam2)/(2*lam1*lam2) + 3*lip*(delta + sqrt(delta^2 + 2*kappa^2*delta))/(8*lam_max)).

Definition pairwise_regularization := Claim rkhs_at_most (fun c bound =>
  pairwise c /\
  exists delta kappa lam1 lam2 lip tv,
  is_delta c delta /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lip c lip /\ is_tv c tv /\
  tv = 0 /\
  delta = 0 /\
  bound = lip*kappa*Rabs(lam1 - lam2)/(2*lam1*lam2)).

Definition pairwise_rkhs := Claim rkhs_at_most (fun c bound =>
  pairwise c /\
  exists eta kappa lam1 lam2 lam_max lip tv,
  is_eta c eta /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_tv c tv /\
  bound = lip*kappa*(2*tv - tv^2/2)/lam_max + lip*kappa*Rabs(lam1 - lam2)/(2*lam1*lam2) + lip*eta/(2*lam2)).

Definition pairwise_risk := Claim risk_at_most (fun c bound =>
  pairwise c /\
  exists kappa lam_max lip sup_bound tv,
  is_kappa c kappa /\ is_lam_max c lam_max /\ is_lip c lip /\ is_sup_bound c sup_bound /\ is_tv c tv /\
  bound = lip*sup_bound + lip^2*kappa^2*(2*tv - tv^2/2)/lam_max).

Definition intercept_smooth := Claim spread_at_most (fun c bound =>
  intercept c /\ pointwise c /\
  exists delta diameter lam1 lam2 lam_max lip smooth tv,
  is_delta c delta /\ is_diameter c diameter /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_smooth c smooth /\ is_tv c tv /\
  bound = lip*diameter^2*tv/(2*lam_max) + lip*diameter^2*Rabs(lam1 - lam2)/(4*lam1*lam2) + lip*delta*(1 + sqrt(Rmax(1)(diameter^2*smooth/(8*lam_max)))*Rmin(1)(diameter^2*smooth/(8*lam_max))/(1 + Rmin(1)(diameter^2*smooth/(8*lam_max))))/lam_max).

Definition intercept_lipschitz := Claim spread_at_most (fun c bound =>
  intercept c /\ pointwise c /\
  exists delta diameter lam1 lam2 lam_max lip tv,
  is_delta c delta /\ is_diameter c diameter /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_tv c tv /\
  bound = lip*diameter^2*tv/(2*lam_max) + lip*diameter^2*Rabs(lam1 - lam2)/(4*lam1*lam2) + lip*(2*delta + sqrt(4*delta^2 + 2*diameter^2*delta))/(4*lam_max)).

Definition intercept_sup := Claim sup_at_most (fun c bound =>
  intercept c /\ pointwise c /\
  exists intercept_shift spread_bound,
  is_intercept_shift c intercept_shift /\ is_spread_bound c spread_bound /\
  bound = intercept_shift + spread_bound).

Definition intercept_rkhs := Claim rkhs_at_most (fun c bound =>
  intercept c /\ pointwise c /\
  exists diameter eta lam1 lam2 lam_max lip tv,
  is_diameter c diameter /\ is_eta c eta /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_tv c tv /\
  bound = lip*diameter*tv/(2*lam_max) + lip*diameter*Rabs(lam1 - lam2)/(4*lam1*lam2) + lip*eta/(2*lam2)).

Definition transport_smooth_spread := Claim spread_at_most (fun c bound =>
  intercept c /\ pointwise c /\
  exists delta diameter lam1 lam2 lam_max lip move_x move_x_rms move_y_rms smooth unpaired,
  is_delta c delta /\ is_diameter c diameter /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_move_x c move_x /\ is_move_x_rms c move_x_rms /\ is_move_y_rms c move_y_rms /\ is_smooth c smooth /\ is_unpaired c unpaired /\
  bound = diameter*(lip*(move_x + unpaired) + sqrt(lip^2*(move_x + unpaired)^2 + 2*smooth*lam_max*(move_y_rms + lip*diameter*move_x_rms/(4*lam_max))^2))/(4*lam_max) + lip*diameter^2*Rabs(lam1 - lam2)/(4*lam1*lam2) + lip*delta*(1 + sqrt(Rmax(1)(diameter^2*smooth/(8*lam_max)))*Rmin(1)(diameter^2*smooth/(8*lam_max))/(1 + Rmin(1)(diameter^2*smooth/(8*lam_max))))/lam_max).

Definition transport_lipschitz_spread := Claim spread_at_most (fun c bound =>
  intercept c /\ pointwise c /\
  exists delta diameter lam1 lam2 lam_max lip move_x move_y unpaired,
  is_delta c delta /\ is_diameter c diameter /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_move_x c move_x /\ is_move_y c move_y /\ is_unpaired c unpaired /\
  bound = diameter*(lip*unpaired + sqrt(lip^2*unpaired^2 + 16*lip*lam_max*(move_y + lip*diameter*move_x/(4*lam_max))))/(4*lam_max) + lip*diameter^2*Rabs(lam1 - lam2)/(4*lam1*lam2) + lip*(2*delta + sqrt(4*delta^2 + 2*diameter^2*delta))/(4*lam_max)).

Definition transport_smooth_sup := Claim sup_at_most (fun c bound =>
  no_intercept c /\ pointwise c /\
  exists delta kappa lam1 lam2 lam_max lip move_x move_x_rms move_y_rms smooth unpaired,
  is_delta c delta /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_move_x c move_x /\ is_move_x_rms c move_x_rms /\ is_move_y_rms c move_y_rms /\ is_smooth c smooth /\ is_unpaired c unpaired /\
  bound = kappa*(lip*(move_x + unpaired) + sqrt(lip^2*(move_x + unpaired)^2 + 2*smooth*lam_max*(move_y_rms + lip*kappa*move_x_rms/(2*lam_max))^2))/(4*lam_max) + lip*kappa^2*Rabs(lam1 - lam2)/(2*lam1*lam2) + lip*delta*(1 + sqrt(Rmax(1)(kappa^2*smooth/(2*lam_max)))*Rmin(1)(kappa^2*smooth/(2*lam_max))/(1 + Rmin(1)(kappa^2*smooth/(2*lam_max))))/(2*lam_max)).

Definition transport_lipschitz_sup := Claim sup_at_most (fun c bound =>
  no_intercept c /\ pointwise c /\
  exists delta kappa lam1 lam2 lam_max lip move_x move_y unpaired,
  is_delta c delta /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_move_x c move_x /\ is_move_y c move_y /\ is_unpaired c unpaired /\
  bound = kappa*(lip*unpaired + sqrt(lip^2*unpaired^2 + 16*lip*lam_max*(move_y + lip*kappa*move_x/(2*lam_max))))/(4*lam_max) + lip*kappa^2*Rabs(lam1 - lam2)/(2*lam1*lam2) + lip*(delta + sqrt(delta^2 + 2*kappa^2*delta))/(4*lam_max)).

Definition transport_smooth := Claim rkhs_at_most (fun c bound =>
  pointwise c /\
  exists eta kappa lam1 lam2 lam_max lip move_x move_x_rms move_y_rms smooth unpaired,
  is_eta c eta /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_move_x c move_x /\ is_move_x_rms c move_x_rms /\ is_move_y_rms c move_y_rms /\ is_smooth c smooth /\ is_unpaired c unpaired /\
  bound = (lip*(move_x + unpaired) + sqrt(lip^2*(move_x + unpaired)^2 + 2*smooth*lam_max*(move_y_rms + lip*kappa*move_x_rms/(2*lam_max))^2))/(4*lam_max) + lip*kappa*Rabs(lam1 - lam2)/(2*lam1*lam2) + lip*eta/(2*lam2)).

Definition transport_lipschitz := Claim rkhs_at_most (fun c bound =>
  pointwise c /\
  exists eta kappa lam1 lam2 lam_max lip move_x move_y unpaired,
  is_eta c eta /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_move_x c move_x /\ is_move_y c move_y /\ is_unpaired c unpaired /\
  bound = (lip*unpaired + sqrt(lip^2*unpaired^2 + 16*lip*lam_max*(move_y + lip*kappa*move_x/(2*lam_max))))/(4*lam_max) + lip*kappa*Rabs(lam1 - lam2)/(2*lam1*lam2) + lip*eta/(2*lam2)).

Definition uniform_drop := Claim sup_at_most (fun c bound =>
  no_intercept c /\ pointwise c /\ row_dropped c /\
  exists delta kappa lam1 lam2 lip n,
  is_delta c delta /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lip c lip /\ is_n c n /\
  delta = 0 /\
  lam2*(n - 1) = lam1*n /\
  bound = lip*kappa^2/(2*lam1*n)).

Definition uniform_replace := Claim sup_at_most (fun c bound =>
  no_intercept c /\ pointwise c /\
  exists delta kappa lam1 lam2 lip n tv,
  is_delta c delta /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lip c lip /\ is_n c n /\ is_tv c tv /\
  delta = 0 /\
  lam2 = lam1 /\
  tv <= 2/n /\
  bound = lip*kappa^2/(lam1*n)).

Definition localized_sup := Claim regional_sup_at_most (fun c bound =>
  localized c /\ no_intercept c /\ same_regions c /\
  max_over_regions c (fun c bound =>
  exists sup_bound,
  is_sup_bound c sup_bound /\
  bound = sup_bound) bound).

Definition localized_lp := Claim regional_lp_at_most (fun c bound =>
  localized c /\ no_intercept c /\ same_regions c /\
  sum_over_regions c (fun c bound =>
  exists delta_p kappa lam1 lam2 lam_max lip mass_p tv,
  is_delta_p c delta_p /\ is_kappa c kappa /\ is_lam1 c lam1 /\ is_lam2 c lam2 /\ is_lam_max c lam_max /\ is_lip c lip /\ is_mass_p c mass_p /\ is_tv c tv /\
  bound = mass_p*(lip*kappa^2*tv/(2*lam_max) + lip*kappa^2*Rabs(lam1 - lam2)/(2*lam1*lam2) + lip*(delta_p + kappa*sqrt(delta_p))/(2*lam_max))) bound).

Definition localized_moved := Claim regional_lp_at_most (fun c bound =>
  localized c /\ no_intercept c /\ partitions c /\
  norm_over_regions c (fun c bound =>
  exists mass_p sup_bound,
  is_mass_p c mass_p /\ is_sup_bound c sup_bound /\
  bound = mass_p*sup_bound) bound).

Definition shipped := [
  total_contraction;
  total_smooth;
  total_lipschitz;
  total_lp;
  regularization;
  rkhs;
  risk;
  pairwise_total_contraction;
  pairwise_total_smooth;
  pairwise_total_lipschitz;
  pairwise_regularization;
  pairwise_rkhs;
  pairwise_risk;
  intercept_smooth;
  intercept_lipschitz;
  intercept_sup;
  intercept_rkhs;
  transport_smooth_spread;
  transport_lipschitz_spread;
  transport_smooth_sup;
  transport_lipschitz_sup;
  transport_smooth;
  transport_lipschitz;
  uniform_drop;
  uniform_replace;
  localized_sup;
  localized_lp;
  localized_moved].
